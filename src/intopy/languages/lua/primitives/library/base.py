"""The rules of the library's global functions."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from intopy.analysis import ranges
from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_not_none, is_same
from intopy.languages.lua.primitives.calls import (
    STATUS,
    Call,
    count_only,
    items_of,
    one,
)
from intopy.languages.lua.primitives.inlining import (
    Argument,
    Guarded,
    InlineForm,
    Inliner,
    above,
    length_of,
    less_one,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types import lattice
from intopy.languages.lua.types.constraint_graph import NIL_CELL, TypeCell
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    FUNCTION,
    INTEGER,
    LENGTH,
    NIL,
    STRING,
    Results,
    Type,
)
from intopy.languages.lua.types.lists import (
    ANY_VALUES,
    CellList,
    escape_values,
    exactly,
    from_results,
)
from intopy.languages.lua.types.operations import TRUTHY, restrict

_NIL: Final = Type(NIL)
_INDEX: Final = TypeCell(Type(INTEGER, 1, ranges.COUNTER))
_KIND_NAMES: Final = {
    "nil": lattice.NIL,
    "boolean": lattice.BOOLEAN,
    "number": lattice.NUMBER,
    "string": lattice.STRING,
    "table": lattice.TABLE,
    "function": lattice.FUNCTION,
    "thread": lattice.THREAD,
    "userdata": lattice.USERDATA,
}


def _type_assert(call: Call) -> CellList:
    values = call.values
    escape_values(values, 1)
    first = call.graph.only(values.at(0), TRUTHY)
    return CellList([first, *values.leading[1:]], values.rest, values.size)


def _assert(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    value = arguments[0].code
    is_not_false = is_same(value, inliner.runtime("false"), False)
    return Guarded([is_not_none(value), is_not_false], value)


def _type_ipairs_loop(call: Call) -> CellList:
    return exactly([_INDEX, call.graph.only(items_of(call), ~NIL)])


def _type_next(call: Call) -> CellList:
    size = TypeCell(Type(INTEGER, 1, 2))
    return CellList(call.tables.entries(call.values.at(0)), NIL_CELL, size)


def _type_pairs_loop(call: Call) -> CellList:
    key, value = call.tables.entries(call.values.at(0))
    # `__pairs` may give any number of values, and nil among them.
    present = call.graph.narrow(_not_nil_unless_any, value, NIL_CELL)
    rest = call.graph.derive(lambda value: ANY if value == ANY else _NIL, value)
    return CellList([key, present], rest, ANY_VALUES.size)


def _not_nil_unless_any(value: Type, _: Type) -> Type:
    return value if value == ANY else restrict(value, ~NIL)


def _type_select(call: Call) -> CellList | None:
    return from_results(one(LENGTH)) if call.text(0) == "#" else None


def _select(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    selector, values = arguments[0], arguments[1].code
    if selector.constant == "#":
        return Guarded([], length_of(values))
    guards = [*inliner.guards(INTEGER, selector), *above(selector, 0)]
    guards.append(build.compare(selector.code, ast.LtE(), length_of(values)))
    return Guarded(guards, build.subscript(values, less_one(selector)))


def _type(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    value = arguments[0].code
    kind = build.call(inliner.python("builtins", "type"), value)
    found = build.call(inliner.support("name_of_class"), kind)
    is_table = all_of([inliner.is_table(value), ast.Constant("table")])
    first, again = inliner.share(any_of(found, is_table))
    return Guarded([first], again)


MEMBERS: Final = (
    Member(
        "assert",
        typing=_type_assert,
        asserts=True,
        inline=InlineForm(
            range(1, 256),
            ANY_KIND,
            _assert,
            suits=lambda arguments: arguments[0].constant is None,
            ends_speculation=True,
            gives_first_only=lambda arguments: True,
        ),
    ),
    Member("collectgarbage", parameters=count_only),
    Member("dofile", loads="file"),
    Member(
        "ipairs",
        iteration="items",
        returns=Results(3, 3, (Type(FUNCTION), ANY, Type(INTEGER, 0, 0)), _NIL),
        loop_typing=_type_ipairs_loop,
        exposes="contents",
    ),
    Member("load", loads="text"),
    Member("loadfile", loads="file"),
    Member("next", typing=_type_next, exposes="contents", has_doubtful_results=True),
    Member(
        "pairs",
        iteration="pairs",
        returns=Results(3, 3, (ANY, ANY, ANY), _NIL),
        loop_typing=_type_pairs_loop,
        exposes="contents",
    ),
    Member("pcall", returns=STATUS, catches="always"),
    Member("print", exposes="nothing"),
    Member("rawequal", exposes="nothing"),
    Member("rawget", exposes="contents"),
    Member("rawlen", exposes="nothing"),
    Member("require", loads="file"),
    Member(
        "select",
        typing=_type_select,
        inline=InlineForm(
            (2,),
            ANY_KIND,
            _select,
            gives_first_only=lambda arguments: arguments[0].constant != "#",
            takes_varargs=True,
        ),
    ),
    Member("tonumber", exposes="nothing"),
    Member("tostring", exposes="nothing"),
    Member(
        "type",
        kind_names=_KIND_NAMES,
        exposes="nothing",
        inline=InlineForm((1,), STRING, _type, fallback="call_on_anything"),
    ),
    Member("xpcall", returns=STATUS, catches="always"),
)
LUA_53: Final = [Member("print", exposes="nothing", keeps_port_rules=True)]
LUA_55: Final = [
    replace(member, keeps_port_rules=True)
    for member in MEMBERS
    if member.name == "pairs"
]
