"""What a language is asked for, and what it gives back."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Literal, TypeAlias

from intopy.emit.positions import SiteTable
from intopy.runtime.dependencies import Inputs
from intopy.runtime.limits import Limits

# "main" is run as the main program at once. A "script" is a file translated alone, and
# may turn out to be a whole program. Nothing is assumed of who loads a "library".
Role: TypeAlias = Literal["main", "script", "library"]
# What code that is compiled directly may need: bindings for a Python importer, which a
# generated file always has, or metering under limits. A language may ignore either.
Extra: TypeAlias = Literal["bindings"] | Limits | None


@dataclass(frozen=True, slots=True)
class Options:
    role: Role = "script"
    optimise: bool = False
    # Bound for `compile()` rather than a file, so it needs no comments or annotations.
    is_direct: bool = False
    extra: Extra = None
    # Finds any other files that the source imports or includes.
    inputs: Inputs | None = None
    # If its run is recorded for a port, the name that the project has for the source.
    recorded_as: str | None = None
    # Whether it is lowered for a port's typed code.
    is_typed: bool = False

    @property
    def is_readable(self) -> bool:
        return not (self.optimise or self.is_direct)

    @property
    def limits(self) -> Limits | None:
        return self.extra if isinstance(self.extra, Limits) else None


@dataclass(frozen=True, slots=True)
class Translation:
    module: ast.Module
    sites: SiteTable
