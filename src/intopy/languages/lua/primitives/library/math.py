"""The rules of the `math` library."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Final

from intopy.analysis import ranges
from intopy.emit import build
from intopy.emit.conditions import all_of, any_of
from intopy.languages.lua.primitives.calls import Call, computed, count_only
from intopy.languages.lua.primitives.inlining import (
    SMALL_INTEGER,
    Argument,
    Guarded,
    InlineForm,
    Inliner,
    above,
    are_numbers,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.constraint_graph import TypeCell
from intopy.languages.lua.types.intervals import UNBOUNDED, Interval
from intopy.languages.lua.types.lattice import (
    ANY_INTEGER,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NEVER,
    NIL,
    NUMBER,
    STRING,
    Type,
)
from intopy.languages.lua.types.lists import CellList, exactly
from intopy.languages.lua.types.operations import join, restrict, to_integer

# A bound within which every whole number fits in 64 bits.
_LARGE_FLOAT: Final = 9e18


def absolute_type(value: Type) -> Type:
    result = Type(FLOAT) if value.kinds & (FLOAT | STRING) else NEVER
    if not value.kinds & INTEGER:
        return result
    if value.low == MIN_INTEGER:
        return join(result, ANY_INTEGER)
    return join(result, Type(INTEGER, 0, max(-value.low, value.high)))


def extreme_type(pick: Callable[[int, int], int], *values: Type) -> Type:
    if NEVER in values:
        return NEVER
    if any(value.kinds != INTEGER for value in values):
        # A comparison with nil fails unless the other side has a metamethod.
        union = reduce(join, values)
        is_plain = len(values) > 1 and not union.kinds & ~(NIL | NUMBER)
        return restrict(union, NUMBER) if is_plain else union
    low = reduce(pick, [value.low for value in values])
    return Type(INTEGER, low, reduce(pick, [value.high for value in values]))


def _type_extreme(pick: Callable[[int, int], int], call: Call) -> CellList:
    values = call.values
    if values.exact_count():
        return computed(partial(extreme_type, pick), call, *values.leading)
    cells = [*values.leading, values.rest]
    return computed(lambda *types: reduce(join, types), call, *cells)


def remainder_type(left: Type, right: Type) -> Type:
    result = Type(FLOAT) if (left.kinds | right.kinds) & (FLOAT | STRING) else NEVER
    return join(result, Type(left.kinds & right.kinds & INTEGER))


def _type_random(call: Call) -> CellList | None:
    def up_to(limit: Type) -> Type:
        limit = to_integer(limit)
        # `math.random(0)` gives any integer.
        is_positive = limit.low > 0 or not limit.kinds
        return between(Type(INTEGER, 1, 1), limit) if is_positive else ANY_INTEGER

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
    return computed(up_to if count == 1 else between, call, *call.values.leading)


def _type_rounded(call: Call) -> CellList:
    """`floor` and `ceil` give a float only when no integer is near."""
    inputs = [call.values.at(0)]
    interval = call.interval(0, inputs)

    def rule(value: Type, *_: Type) -> Type:
        if not value.kinds & (FLOAT | STRING):
            return restrict(value, INTEGER)
        low, high = interval()
        if not -(2.0**63) < low <= high < 2.0**63:
            return Type(NUMBER)
        return Type(INTEGER, *ranges.between(math.floor(low), math.ceil(high)))

    return computed(rule, call, *inputs)


def random_interval(arguments: Sequence[Interval]) -> Interval:
    return UNBOUNDED if arguments else Interval(0, 1)


def _root_interval(arguments: Sequence[Interval]) -> Interval:
    if not arguments or arguments[0].low < 0:
        return UNBOUNDED
    return Interval(0, math.sqrt(arguments[0].high))


def _is_moderate(number: Argument) -> list[ast.expr]:
    return [
        build.compare(number.code, ast.Lt(), ast.Constant(_LARGE_FLOAT)),
        build.compare(number.code, ast.Gt(), build.constant(-_LARGE_FLOAT)),
    ]


def _rounded(name: str, inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    number = arguments[0]
    if number.predicted == INTEGER:
        return Guarded(inliner.guards(INTEGER, number), number.code)
    rounded = build.call(inliner.python("math", name), number.code)
    return Guarded([*inliner.guards(FLOAT, number), *_is_moderate(number)], rounded)


def _is_real(inliner: Inliner, number: Argument) -> list[ast.expr]:
    return [] if number.type.is_only(NUMBER) else inliner.guards(FLOAT, number)


def _square_root(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    number = arguments[0]
    is_positive = build.compare(number.code, ast.GtE(), ast.Constant(0.0))
    root = build.call(inliner.python("math", "sqrt"), number.code)
    return Guarded([*_is_real(inliner, number), is_positive], root)


def _periodic(name: str, inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    """Python raises for an infinite angle, where Lua gives NaN."""
    angle = arguments[0]
    result = build.call(inliner.python("math", name), angle.code)
    return Guarded([*_is_real(inliner, angle), *_is_moderate(angle)], result)


def _absolute(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    number = arguments[0]
    result = build.call(inliner.python("builtins", "abs"), number.code)
    if number.type.kinds == FLOAT:
        return Guarded([], result)
    # The least integer is its own absolute value.
    is_not_least = above(number, -SMALL_INTEGER)
    if number.type.is_only(NUMBER) and number.predicted != FLOAT:
        return Guarded(is_not_least, result)
    real = all_of(inliner.guards(FLOAT, number))
    whole = all_of([*inliner.guards(INTEGER, number), *is_not_least])
    either = (real, whole) if number.predicted == FLOAT else (whole, real)
    return Guarded([any_of(*either)], result)


def inline_extreme(
    order: ast.cmpop,
    inliner: Inliner,
    arguments: Sequence[Argument],
    favours_later: bool = False,
) -> Guarded:
    """The best so far is replaced if the order holds, or else unless it does."""
    best = arguments[0].code
    for other in arguments[1:]:
        first, again = inliner.share(best)
        arms = (again, other.code) if favours_later else (other.code, again)
        best = ast.IfExp(build.compare(first, order, other.code), *arms)
    return Guarded(are_numbers(inliner, arguments), best)


of_one_number: Final = partial(InlineForm, (1,), fallback="call_on_number")

MEMBERS: Final = (
    Member(
        "math.abs",
        typing=lambda call: computed(absolute_type, call, call.values.at(0)),
        inline=of_one_number(NUMBER, _absolute),
    ),
    Member(
        "math.ceil",
        typing=_type_rounded,
        inline=of_one_number(NUMBER, partial(_rounded, "ceil")),
    ),
    Member("math.cos", inline=of_one_number(FLOAT, partial(_periodic, "cos"))),
    Member(
        "math.floor",
        typing=_type_rounded,
        inline=of_one_number(NUMBER, partial(_rounded, "floor")),
    ),
    Member(
        "math.fmod",
        typing=lambda call: computed(
            remainder_type, call, call.values.at(0), call.values.at(1)
        ),
    ),
    Member(
        "math.max",
        typing=partial(_type_extreme, max),
        inline=InlineForm((2, 3), NUMBER, partial(inline_extreme, ast.Lt())),
    ),
    Member("math.maxinteger", constant=Type(INTEGER, MAX_INTEGER, MAX_INTEGER)),
    Member(
        "math.min",
        typing=partial(_type_extreme, min),
        inline=InlineForm((2, 3), NUMBER, partial(inline_extreme, ast.Gt())),
    ),
    Member("math.mininteger", constant=Type(INTEGER, MIN_INTEGER, MIN_INTEGER)),
    Member("math.random", typing=_type_random, interval=random_interval),
    Member("math.randomseed", parameters=count_only),
    Member("math.sin", inline=of_one_number(FLOAT, partial(_periodic, "sin"))),
    Member(
        "math.sqrt", interval=_root_interval, inline=of_one_number(FLOAT, _square_root)
    ),
    Member(
        "math.type", kind_names={"integer": INTEGER, "float": FLOAT}, exposes="nothing"
    ),
)
LUA_53: Final = (
    Member(
        "math.random",
        typing=_type_random,
        interval=random_interval,
        keeps_port_rules=True,
    ),
)
