"""What the typed translation gives the driver."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from intopy.emit.ports import Cause, Finding, Share, Unportable

__all__ = ["Cause", "Finding", "Outcome", "Share", "TypedModule", "Unportable"]


@dataclass(frozen=True, slots=True)
class TypedModule:
    # Any node that `SiteTable.mark` has marked leads its Python lines back to Lua's.
    tree: ast.Module
    # What Lua's `require` gives for it: the name of one of its globals, "" for the
    # module object, or None if the Lua returns nothing.
    export: str | None = ""
    # Whether it may call Lua's `require`, `dofile` or `loadfile`, or be loaded by one.
    loads_lua: bool = False
    # Those with a real type. The default counts none of the module's as typed.
    parameters: Share | None = None
    # For a line of Lua, the causes that it depends on but lies outside of, such as the
    # tables that it indexes. Those that span the line are blamed anyway.
    related: Mapping[int, Sequence[Cause]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outcome:
    # By Lua file. Any module that is missing here is translated exactly, and typed code
    # reaches it with Lua's `require`. One whose `Cause(file, "module")` is demoted must
    # be missing.
    modules: Mapping[str, TypedModule] = field(default_factory=dict)
    # All that could still be demoted. The driver adds one for each module.
    causes: Sequence[Cause] = ()
    # The command adds one for each cause that it demoted.
    findings: Sequence[Finding] = ()
    # Whether typed code keeps one code point for each byte of a string.
    byte_strings: bool = False
    unwrapped_integers: int = 0
    character_counts: int = 0
    # The exact modules that need their Lua positions and names, whatever the runs show.
    mapped: frozenset[str] = frozenset()
    # What typed code takes from Lua's library, if Lua might replace it unseen.
    library: frozenset[str] = frozenset()
    # The names of typed modules, if Lua might replace them in `package.loaded`.
    pinned: frozenset[str] = frozenset()
