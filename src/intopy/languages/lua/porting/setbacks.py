"""What a translation tried and had to give up, so that the next needn't try it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from intopy.emit.ports import Cause, Finding
from intopy.languages.lua.ir import nodes as ir


class Site(NamedTuple):
    """A generic function or class, and maybe the way to one of its type variables."""

    owner: Cause
    path: tuple[str | int, ...] = ()

    def then(self, *steps: str | int) -> Site:
        return Site(self.owner, self.path + steps)


@dataclass(slots=True)
class Setbacks:
    """Each costs a link or an inference to find, and holds if more is demoted too."""

    # Classes that proved unfit as they were rewritten, and what the report says of it.
    classes: set[Cause] = field(default_factory=set)
    findings: dict[Finding, None] = field(default_factory=dict)
    # Protected calls and coroutines that must stay on the runtime.
    calls: set[ir.Span | None] = field(default_factory=set)
    # What could not be generic, or gained nothing by it.
    generics: set[Site] = field(default_factory=set)
    # Parameters that had better be dynamic from the start.
    parameters: set[ir.Span] = field(default_factory=set)

    def update(self, other: Setbacks) -> None:
        self.classes |= other.classes
        self.findings |= other.findings
        self.calls |= other.calls
        self.generics |= other.generics
        self.parameters |= other.parameters
