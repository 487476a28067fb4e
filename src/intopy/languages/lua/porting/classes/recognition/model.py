"""What is known of a table that behaves as a class."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

from intopy.emit.ports import Cause
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.classes.evaluation.top_levels import (
    Declaration,
    Event,
    Place,
)
from intopy.languages.lua.porting.classes.evaluation.values import Table, Value

# The key under which calling the class itself is listed among its constructors.
CALL: Final = "__call"


@dataclass(slots=True, eq=False)
class Creation:
    """A place in the code that gives a new table a metatable."""

    module: linked.Module
    function: ir.Function
    body: Body
    statement: ir.Statement
    # Of `setmetatable`, or of a base's constructor that is given the class.
    call: ir.Call
    # None if it is the function's first parameter.
    metatable: Table | None
    is_delegated: bool = False
    # Whether the function's first parameter is a class.
    takes_class: bool = False
    owner: Candidate | None = None


class Finisher(NamedTuple):
    """A function that makes its argument an instance, and then goes on."""

    function: ir.Function
    # The statements that do the former, and the variable that then holds it.
    start: Body
    instance: ir.Local
    # Those among the rest that come before it is one.
    early: Body


class Constructor(NamedTuple):
    """What a function that makes instances does."""

    # It passes its arguments to a method of a new table; it makes its argument the
    # instance; or it is, or calls, a function that builds the instance.
    kind: Literal["forwards", "adopts", "builds"]
    takes_class: bool
    metatable: Table
    initialiser: str | None = None
    creation: Creation | None = None
    # The instance's own fields that hold the class.
    class_fields: tuple[str, ...] = ()
    # Given no table to adopt, it starts from an empty one.
    has_default: bool = False
    finisher: Finisher | None = None
    # The initialiser that it always calls, if it doesn't look for one in the instance.
    captured: Value = None


@dataclass(slots=True, eq=False)
class Candidate:
    # What the program takes for the class.
    table: Table
    place: Place
    # The expression that makes it.
    node: ir.Expression
    name: str = ""
    # Those that its instances get. A mixin has none.
    metatables: list[Table] = field(default_factory=list)
    constructors: dict[str, Constructor] = field(default_factory=dict)
    creations: list[Creation] = field(default_factory=list)
    # The tables that make it up, and the calls that put it together.
    parts: set[Table] = field(default_factory=set)
    events: list[Event] = field(default_factory=list)
    bases: list[Candidate] = field(default_factory=list)
    ancestry: list[Candidate] = field(default_factory=list)
    # All that inheritance joins it to, each after its bases. One refusal takes all.
    family: list[Candidate] = field(default_factory=list)
    members: dict[str, Declaration] = field(default_factory=dict)
    # Declarations that only serve to make classes or instances.
    plumbing: list[Declaration] = field(default_factory=list)
    # What a class library has put within an instance's reach.
    generated: dict[str, Value] = field(default_factory=dict)
    # Members that Python's instances would see, and Lua's don't.
    hidden: set[str] = field(default_factory=set)
    # Methods that tell whether an instance belongs to a class.
    instance_tests: set[str] = field(default_factory=set)
    # The method that calling the class calls, if that is all that it does.
    called_method: str | None = None
    # To those methods, it is no base of the classes that have its members.
    is_mixed_in: bool = False
    is_copied: bool = False
    # It only groups functions, and has no instances.
    is_namespace: bool = False

    def find(self, name: str) -> Declaration | None:
        """The member that Python would find."""
        return next(
            (it.members[name] for it in self.ancestry if name in it.members), None
        )

    def descendants(self) -> list[Candidate]:
        """Itself included."""
        return [each for each in self.family if self in each.ancestry]

    @property
    def span(self) -> ir.Span:
        return self.node.span or ir.Span(self.place.module.file, 0, 0)

    @property
    def position(self) -> tuple[int, int]:
        """Its place in the order in which the program makes its classes."""
        return self.place.order, self.span.end

    @property
    def cause(self) -> Cause:
        line = self.place.statement.line
        return Cause(self.span.file, "class", self.span.start, line, line, self.name)


class Refusal(Exception):
    """Why a class, and so its family, stays a table."""

    def __init__(self, candidate: Candidate, reason: str, mend: str = "") -> None:
        super().__init__(reason)
        self.candidate, self.reason, self.mend = candidate, reason, mend
