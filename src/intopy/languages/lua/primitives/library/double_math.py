"""The rules of `math` that differ where every number is a double."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Final

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of
from intopy.languages.lua.primitives.calls import Call, computed, count_only
from intopy.languages.lua.primitives.inlining import (
    Argument,
    Guarded,
    InlineForm,
    Inliner,
)
from intopy.languages.lua.primitives.library.math import (
    extreme_type,
    inline_extreme,
    of_one_number,
    random_interval,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types import doubles
from intopy.languages.lua.types.constraint_graph import TypeCell
from intopy.languages.lua.types.lattice import (
    ANY,
    FLOAT,
    INTEGER,
    NEVER,
    NUMBER,
    STRING,
    Type,
)
from intopy.languages.lua.types.lists import CellList, exactly
from intopy.languages.lua.types.operations import join, restrict
from intopy.runtime.typed_lua.doubles import INTEGER_BITS

_LIMIT: Final = 2.0**INTEGER_BITS
_ONE: Final = Type(INTEGER, 1, 1)


def _as_number(value: Type) -> Type:
    return Type(NUMBER) if value.may_be(STRING) else restrict(value, NUMBER)


def _type_rounded(call: Call) -> CellList:
    inputs = [call.values.at(0)]
    interval = call.interval(0, inputs)

    def rule(value: Type, *_: Type) -> Type:
        if not value.may_be(FLOAT | STRING):
            return restrict(value, INTEGER)
        low, high = interval()
        # Rounding a number that may be negative could give -0.
        if not (math.copysign(1.0, low) > 0 and high < _LIMIT):
            return Type(NUMBER)
        return doubles.between(math.floor(low), math.ceil(high))

    return computed(rule, call, *inputs)


def _rounded(name: str, inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    number = arguments[0]
    if number.predicted == INTEGER:
        return Guarded(inliner.guards(INTEGER, number), number.code)
    # Between these ranges the result may be -0.
    ranges = (0.0, _LIMIT), (-_LIMIT, 0.0 if name == "floor" else -1.0)
    either = [
        all_of(
            [
                build.compare(number.code, ast.Gt(), build.constant(low)),
                build.compare(number.code, ast.Lt(), build.constant(high)),
            ]
        )
        for low, high in ranges
    ]
    guards = [*inliner.guards(FLOAT, number), any_of(*either)]
    return Guarded(guards, build.call(inliner.python("math", name), number.code))


def remainder_type(left: Type, right: Type) -> Type:
    left, right = _as_number(left), _as_number(right)
    if not left.kinds or not right.kinds:
        return NEVER
    if not left.kinds & right.kinds & INTEGER:
        return Type(FLOAT)
    is_plain = left.kinds == right.kinds == INTEGER and left.low >= 0 < right.low
    return Type(INTEGER if is_plain else NUMBER, 0, max(right.high, 0))


def _type_extreme(pick: Callable[[int, int], int], call: Call) -> CellList | None:
    def rule(*values: Type) -> Type:
        return extreme_type(pick, *map(_as_number, values))

    values = call.values
    return computed(rule, call, *values.leading) if values.exact_count() else None


def random_type(*bounds: Type) -> Type:
    """LuaJIT takes an empty interval too."""
    if not all(bound.kinds for bound in bounds):
        return NEVER
    if any(bound.kinds != INTEGER for bound in bounds):
        return Type(NUMBER)
    low, high = doubles.extent(reduce(join, bounds if bounds[1:] else (_ONE, *bounds)))
    return doubles.between(low, high)


def _type_random(rule: Callable[..., Type], call: Call) -> CellList | None:
    count = call.values.exact_count()
    if count == 0:
        return exactly([TypeCell(Type(FLOAT))])
    return computed(rule, call, *call.values.leading) if count in (1, 2) else None


def lua51_random_type(*bounds: Type) -> Type:
    """It cuts each bound to 32 bits, and refuses an empty interval."""
    if not all(bound.kinds for bound in bounds):
        return NEVER
    first, last = (
        (
            it
            if it.kinds == INTEGER and it.low >= -(2**31) and it.high < 2**31
            else Type(INTEGER, -(2**31), 2**31 - 1)
        )
        for it in (_ONE, *bounds)[-2:]
    )
    return Type(INTEGER, first.low, max(first.high, last.high))


def _type_scaled(call: Call) -> CellList:
    """A `__mul` may give anything."""

    def rule(value: Type) -> Type:
        return ANY if value.kinds & ~NUMBER else Type(FLOAT)

    return computed(rule, call, call.values.at(0))


def _extremes(favours_later: bool) -> tuple[Member, ...]:
    orders = (ast.Gt(), ast.Lt()) if favours_later else (ast.Lt(), ast.Gt())
    return tuple(
        Member(
            f"math.{pick.__name__}",
            typing=partial(_type_extreme, pick),
            inline=InlineForm(
                (2, 3),
                NUMBER,
                partial(inline_extreme, order, favours_later=favours_later),
            ),
            keeps_port_rules=not favours_later,
        )
        for pick, order in zip((max, min), orders, strict=True)
    )


def _remainder(name: str) -> Member:
    def typing(call: Call) -> CellList:
        return computed(remainder_type, call, call.values.at(0), call.values.at(1))

    return Member(name, typing=typing, keeps_port_rules=True)


def _random(rule: Callable[..., Type], refuses_empty: bool = True) -> Member:
    typing = partial(_type_random, rule)
    return Member(
        "math.random",
        typing=typing,
        interval=random_interval,
        keeps_port_rules=refuses_empty,
    )


_TONUMBER: Final = Member("tonumber", exposes="nothing", keeps_port_rules=True)
_LOG: Final = Member("math.log", keeps_port_rules=True)

LUA_52: Final = (
    _TONUMBER,
    _LOG,
    Member("math.atan", keeps_port_rules=True),
    Member("math.atan2", keeps_port_rules=True),
    *(
        Member(
            f"math.{name}",
            typing=_type_rounded,
            inline=of_one_number(NUMBER, partial(_rounded, name)),
            keeps_port_rules=True,
        )
        for name in ("ceil", "floor")
    ),
    *_extremes(False),
    _remainder("math.fmod"),
    _random(random_type),
)
LUA_51: Final = (_TONUMBER, _LOG, _remainder("math.mod"), _random(lua51_random_type))
LUA_JIT: Final = (
    _TONUMBER,
    _LOG,
    *(
        Member(name, typing=_type_scaled, exposes="nothing", keeps_port_rules=True)
        for name in ("math.deg", "math.rad")
    ),
    *_extremes(True),
    _random(random_type, False),
    Member("math.randomseed", parameters=count_only),
)
