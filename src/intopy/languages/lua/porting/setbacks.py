"""What a translation tried and had to give up, so that the next needn't try it."""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.emit.ports import Cause, Finding
from intopy.languages.lua.ir import nodes as ir


@dataclass(slots=True)
class Setbacks:
    """Each costs a link or an inference to find, and holds if more is demoted too."""

    # Classes that proved unfit as they were rewritten, and what the report says of it.
    classes: set[Cause] = field(default_factory=set)
    findings: dict[Finding, None] = field(default_factory=dict)
    # Protected calls and coroutines that must stay on the runtime.
    calls: set[ir.Span | None] = field(default_factory=set)
    # Functions that gained nothing from being generic.
    generics: set[Cause] = field(default_factory=set)

    def update(self, other: Setbacks) -> None:
        self.classes |= other.classes
        self.findings |= other.findings
        self.calls |= other.calls
        self.generics |= other.generics
