"""The rules of the `math` library."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of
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
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER

# A bound within which every whole number fits in 64 bits.
_LARGE_FLOAT: Final = 9e18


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


def _extreme(
    is_beaten: ast.cmpop, inliner: Inliner, arguments: Sequence[Argument]
) -> Guarded:
    best = arguments[0].code
    for other in arguments[1:]:
        first, again = inliner.share(best)
        best = ast.IfExp(build.compare(first, is_beaten, other.code), other.code, again)
    return Guarded(are_numbers(inliner, arguments), best)


_of_one_number: Final = partial(InlineForm, (1,), fallback="call_on_number")

MEMBERS: Final = (
    Member("math.abs", inline=_of_one_number(NUMBER, _absolute)),
    Member("math.ceil", inline=_of_one_number(NUMBER, partial(_rounded, "ceil"))),
    Member("math.cos", inline=_of_one_number(FLOAT, partial(_periodic, "cos"))),
    Member("math.floor", inline=_of_one_number(NUMBER, partial(_rounded, "floor"))),
    Member("math.max", inline=InlineForm((2, 3), NUMBER, partial(_extreme, ast.Lt()))),
    Member("math.min", inline=InlineForm((2, 3), NUMBER, partial(_extreme, ast.Gt()))),
    Member("math.sin", inline=_of_one_number(FLOAT, partial(_periodic, "sin"))),
    Member("math.sqrt", inline=_of_one_number(FLOAT, _square_root)),
)
