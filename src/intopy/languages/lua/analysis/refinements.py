"""What the library does with particular arguments, which its stubs can't say.

All of this holds only in a whole program.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Final, NamedTuple

from intopy.analysis import ranges
from intopy.languages.lua.analysis.estimates import estimator
from intopy.languages.lua.analysis.narrowing import assume
from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.constraint_graph import (
    INTEGER_CELL,
    NIL_CELL,
    Part,
    TypeCell,
    escape,
)
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_INTEGER,
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    LENGTH,
    MAX_INTEGER,
    MIN_INTEGER,
    NEVER,
    NIL,
    NUMBER,
    STRING,
    USERDATA,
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
from intopy.languages.lua.types.operations import TRUTHY, join, restrict, to_integer

_NIL: Final = Type(NIL)
_ONE: Final = Type(INTEGER, 1, 1)
_BYTE: Final = Type(NIL | INTEGER, 0, 255)
_POSITION: Final = Type(NIL | INTEGER, 0, ranges.LONGEST)
_STATUS: Final = Results(1, None, (Type(BOOLEAN),), ANY)
_LENGTH: Final = Results(1, 1, (LENGTH,), _NIL)
_FILE: Final = Results(1, 1, (Type(USERDATA),), _NIL)
_INDEX: Final = TypeCell(Type(INTEGER, 1, ranges.COUNTER))

_CONSTANTS: Final = {
    "math.maxinteger": Type(INTEGER, MAX_INTEGER, MAX_INTEGER),
    "math.mininteger": Type(INTEGER, MIN_INTEGER, MIN_INTEGER),
}
_RESULTS: Final = {
    "coroutine.resume": _STATUS,
    "io.input": _FILE,
    "io.output": _FILE,
    "ipairs": Results(3, 3, (Type(FUNCTION), ANY, Type(INTEGER, 0, 0)), _NIL),
    "pairs": Results(3, 3, (ANY, ANY, ANY), _NIL),
    "pcall": _STATUS,
    "xpcall": _STATUS,
    "string.byte": Results(0, None, (), _BYTE),
    "string.gsub": Results(2, 2, (Type(STRING), LENGTH), _NIL),
    "string.len": _LENGTH,
    "utf8.codepoint": Results(0, None, (), Type(NIL | INTEGER, 0, 2**31 - 1)),
    "utf8.offset": Results(1, 1, (_POSITION,), _NIL),
}
# These neither keep a table that has no metatable, nor pass it or its contents on.
_ONLY_LOOK: Final = frozenset(
    {
        "io.type",
        "math.type",
        "print",
        "rawequal",
        "rawlen",
        "string.format",
        "table.concat",
        "tonumber",
        "tostring",
        "type",
    }
)


class LibraryCall(NamedTuple):
    analysis: Analysis
    # The arguments as written, a method's receiver first, and their values.
    written: list[nodes.Expression]
    values: CellList


@cache
def member_cell(member: Member) -> TypeCell:
    return TypeCell(_CONSTANTS.get(member.name) or member.type)


@cache
def _usual(member: Member) -> CellList:
    return from_results(_RESULTS.get(member.name) or member.results)


def call_library(member: Member, call: LibraryCall) -> CellList:
    refine = _REFINEMENTS.get(member.name)
    refined = None if refine is None else refine(call)
    if refined is not None:
        return refined
    if member.name not in _ONLY_LOOK:
        escape_values(call.values)
    return _usual(member)


def _computed(
    rule: Callable[..., Type], call: LibraryCall, *inputs: TypeCell
) -> CellList:
    escape_values(call.values)
    return exactly([call.analysis.graph.derive(rule, *inputs)])


def _assert(call: LibraryCall) -> CellList:
    analysis, written, values = call
    if written:
        assume(analysis, written[0], True)
    escape_values(values, 1)
    first = analysis.graph.only(values.at(0), TRUTHY)
    return CellList([first, *values.leading[1:]], values.rest, values.size)


def _select(call: LibraryCall) -> CellList | None:
    match call.written:
        case [nodes.String(value="#"), *_]:
            return from_results(_LENGTH)
    return None


def _byte(call: LibraryCall) -> CellList | None:
    if call.values.exact_count() not in (1, 2):
        return None
    return from_results(Results(0, 1, (_BYTE,), _NIL))


def _capture(call: LibraryCall) -> Type:
    match call.written:
        case [_, nodes.String(value=pattern), *_] if "()" not in pattern:
            return Type(NIL | STRING)
    return Type(NIL | STRING | INTEGER, 1, ranges.LONGEST)


def _find(call: LibraryCall) -> CellList:
    return from_results(Results(1, None, (_POSITION, _POSITION), _capture(call)))


def _match(call: LibraryCall) -> CellList:
    return from_results(Results(1, None, (), _capture(call)))


def _unpack_string(call: LibraryCall) -> CellList | None:
    match call.written:
        case [nodes.String(value=layout), *_]:
            if not layout.strip("<>=! bBhHiIlLjJT0123456789"):
                count = sum(map(str.isalpha, layout)) + 1
                return exactly([INTEGER_CELL] * count)
    return None


def _absolute(value: Type) -> Type:
    result = Type(FLOAT) if value.kinds & (FLOAT | STRING) else NEVER
    if not value.kinds & INTEGER:
        return result
    if value.low == MIN_INTEGER:
        return join(result, ANY_INTEGER)
    return join(result, Type(INTEGER, 0, max(-value.low, value.high)))


def _extreme(pick: Callable[[int, int], int], *values: Type) -> Type:
    if NEVER in values:
        return NEVER
    if any(value.kinds != INTEGER for value in values):
        # A comparison with nil fails unless the other side has a metamethod.
        union = reduce(join, values)
        is_plain = len(values) > 1 and not union.kinds & ~(NIL | NUMBER)
        return restrict(union, NUMBER) if is_plain else union
    low = reduce(pick, [value.low for value in values])
    return Type(INTEGER, low, reduce(pick, [value.high for value in values]))


def _maximum_or_minimum(pick: Callable[[int, int], int], call: LibraryCall) -> CellList:
    values = call.values
    if values.exact_count():
        return _computed(partial(_extreme, pick), call, *values.leading)
    cells = [*values.leading, values.rest]
    return _computed(lambda *types: _any_of(types), call, *cells)


def _any_of(values: tuple[Type, ...]) -> Type:
    return reduce(join, values)


def _remainder(left: Type, right: Type) -> Type:
    result = Type(FLOAT) if (left.kinds | right.kinds) & (FLOAT | STRING) else NEVER
    return join(result, Type(left.kinds & right.kinds & INTEGER))


def _random(call: LibraryCall) -> CellList | None:
    def up_to(limit: Type) -> Type:
        limit = to_integer(limit)
        # `math.random(0)` gives any integer.
        is_positive = limit.low > 0 or not limit.kinds
        return between(_ONE, limit) if is_positive else ANY_INTEGER

    def between(first: Type, last: Type) -> Type:
        first, last = to_integer(first), to_integer(last)
        if not first.kinds or not last.kinds:
            return NEVER
        return Type(INTEGER, first.low, max(first.high, last.high))

    count = call.values.exact_count()
    if count is None or count > 2:
        return None
    if count == 0:
        return exactly([TypeCell(Type(FLOAT))])
    return _computed(up_to if count == 1 else between, call, *call.values.leading)


def _round(call: LibraryCall) -> CellList | None:
    """`floor` and `ceil` give a float only when no integer is near."""
    if not call.written:
        return None
    inputs = [call.values.at(0)]
    estimate = estimator(call.analysis, call.written[0], inputs)

    def rule(value: Type, *_: Type) -> Type:
        if not value.kinds & (FLOAT | STRING):
            return restrict(value, INTEGER)
        low, high = estimate()
        if not -(2.0**63) < low <= high < 2.0**63:
            return Type(NUMBER)
        return Type(INTEGER, *ranges.between(math.floor(low), math.ceil(high)))

    return _computed(rule, call, *inputs)


def _items(call: LibraryCall) -> TypeCell:
    return call.analysis.tables.slot(call.values.at(0), Part.ITEMS)


def _insert(call: LibraryCall) -> CellList:
    def after(length: Type) -> Type:
        length = to_integer(length)
        return Type(INTEGER, *ranges.add(length, _ONE)) if length.kinds else NEVER

    analysis, _, values = call
    table = values.at(0)
    key = analysis.graph.derive(after, analysis.tables.slot(table, Part.LENGTH))
    if values.exact_count() != 3:
        analysis.tables.store(table, key, values.at(1))
    if values.exact_count() != 2:
        analysis.tables.store(table, key, values.at(2))
    return exactly([])


def _sort(call: LibraryCall) -> CellList:
    # The comparison, or a metamethod of one item, receives the others.
    escape(_items(call))
    return exactly([])


def _move(call: LibraryCall) -> CellList | None:
    def keys(*bounds: Type) -> Type:
        first, last, position = map(to_integer, bounds)
        if NEVER in (first, last, position):
            return NEVER
        end = ranges.add(position, ranges.subtract(last, first))
        return join(position, Type(INTEGER, *end))

    analysis, _, values = call
    if values.exact_count() not in (4, 5):
        return None
    graph = analysis.graph
    table = graph.only(graph.union([values.at(0), values.at(4)]), ~NIL)
    key = graph.derive(keys, *values.leading[1:4])
    analysis.tables.store(table, key, _items(call))
    return exactly([table])


def _next(call: LibraryCall) -> CellList:
    analysis, _, values = call
    size = TypeCell(Type(INTEGER, 1, 2))
    return CellList(analysis.tables.entries(values.at(0)), NIL_CELL, size)


def loop_values(member: Member, call: LibraryCall) -> CellList | None:
    """What each iteration gets, where this call is all that follows a `for`'s `in`."""
    graph, tables = call.analysis.graph, call.analysis.tables
    if member.name == "ipairs":
        return exactly([_INDEX, graph.only(_items(call), ~NIL)])
    if member.name == "pairs":
        key, value = tables.entries(call.values.at(0))
        # `__pairs` may give any number of values, and nil among them.
        present = graph.narrow(_unless_any, value, NIL_CELL)
        rest = graph.derive(lambda value: ANY if value == ANY else _NIL, value)
        return CellList([key, present], rest, ANY_VALUES.size)
    if member.name == "utf8.codes":
        return exactly([TypeCell(LENGTH), TypeCell(Type(INTEGER, 0, 2**31 - 1))])
    if member.name == "string.gmatch":
        return CellList((), TypeCell(_capture(call)), ANY_VALUES.size)
    return None


def _unless_any(value: Type, _: Type) -> Type:
    return value if value == ANY else restrict(value, ~NIL)


_REFINEMENTS: Final[dict[str, Callable[[LibraryCall], CellList | None]]] = {
    "assert": _assert,
    "math.abs": lambda call: _computed(_absolute, call, call.values.at(0)),
    "math.ceil": _round,
    "math.floor": _round,
    "math.fmod": lambda call: _computed(
        _remainder, call, call.values.at(0), call.values.at(1)
    ),
    "math.max": partial(_maximum_or_minimum, max),
    "math.min": partial(_maximum_or_minimum, min),
    "math.random": _random,
    "next": _next,
    "select": _select,
    "string.byte": _byte,
    "string.find": _find,
    "string.match": _match,
    "string.unpack": _unpack_string,
    "table.insert": _insert,
    "table.move": _move,
    "table.remove": lambda call: exactly([_items(call)]),
    "table.sort": _sort,
    "table.unpack": lambda call: CellList((), _items(call), ANY_VALUES.size),
}
