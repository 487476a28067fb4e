"""Nodes for the tables that are proven to be Python's own lists, dicts and objects.

`passes.native_tables` makes them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, final

from intopy.languages.lua.ir.forms import Form
from intopy.languages.lua.ir.nodes import Expression, Site, Statement
from intopy.languages.lua.types.lattice import Type

if TYPE_CHECKING:
    from intopy.emit.comments import ElementComments


@final
@dataclass(slots=True, eq=False)
class New(Expression):
    form: Form
    # A dict's keys, or a record's attributes.
    names: list[str]
    values: list[Expression]
    comments: list[ElementComments] | None


@final
@dataclass(slots=True, eq=False)
class Attribute(Expression):
    """It fails if the record is nil."""

    form: Form
    record: Expression
    name: str
    site: Site


@final
@dataclass(slots=True, eq=False)
class Item(Expression):
    """An item of a list, or a value of a dict. It fails if the container is nil."""

    form: Form
    container: Expression
    key: Expression
    site: Site
    is_present: bool = False


@final
@dataclass(slots=True, eq=False)
class Operation(Expression):
    """A call of a method of the first operand, of `len`, or of a runtime's helper."""

    callee: Literal["method", "builtin", "helper"]
    name: str
    operands: list[Expression]
    # What the function takes for each operand, and what it is declared to give.
    parameters: list[Type]
    result: Type
    site: Site


@final
@dataclass(slots=True, eq=False)
class Assign(Statement):
    """Evaluates all of the values first. A list's item is present."""

    targets: list[Attribute | Item]
    values: list[Expression]
