"""Typing rules for `math`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Final

from intopy.languages.lua.inferred.types import (
    A_FLOAT,
    A_NUMBER,
    A_STRING,
    AN_INTEGER,
    NO_RETURN,
    Type,
    Values,
    from_lattice,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import tables
from intopy.languages.lua.porting.inference.rules.operators import INTEGERS
from intopy.languages.lua.primitives.library import bits
from intopy.languages.lua.primitives.library import math as exact
from intopy.languages.lua.types.lattice import (
    FALSY,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NUMBER,
)


def _numbers(call: Call) -> list[Type]:
    return [it.only(NUMBER)._replace(misses=frozenset()) for it in call.arguments.items]


def _as_recorded(call: Call, kinds: int) -> Values | None:
    """For arguments of unknown types: an exact call, whose result is checked."""
    seen = call.walker.record.value(call.node).kinds
    if not seen or seen & ~kinds or not all(it.kinds for it in call.arguments.items):
        return None
    call.walker.dynamic(call.node)
    call.walker.escape_all(call.arguments)
    return values_of(Type(kinds))


def _real(count: int, optional: int, call: Call) -> Values | None:
    is_typed = call.takes(*[NUMBER] * count, optional=optional)
    return values_of(A_FLOAT) if is_typed else None


def _one_or_two(call: Call) -> Values | None:
    """Where every number is a double, a second argument has other rules."""
    return _real(2, 1, call) if call.walker.version.has_integers else _real(1, 0, call)


def _of_words(word: Type, call: Call) -> Values | None:
    is_typed = call.nodes and call.takes(*[NUMBER] * len(call.nodes))
    return values_of(word) if is_typed else None


def _expect_fractions(call: Call) -> None:
    """Code that rounds a numeral expects any, even if the runs had only whole ones."""
    typing, pending = call.walker.typing, [*call.nodes[:1]]
    pending += call.arguments.at(0).misses
    for node in pending:
        if isinstance(node, (ir.First, ir.Spread)):
            pending.append(node.source)
        elif type(node) is ir.Choice:
            pending.append(node.left)
        elif typing.call_of(node, "tonumber") and node not in typing.irregular:
            typing.irregular.add(node)
            call.walker.has_changed = True


def _rounded(rounds_up: bool, call: Call) -> Values | None:
    """Lua gives a float only if no integer is near. Unless a run did, a port raises."""
    _expect_fractions(call)
    if not call.takes(NUMBER):
        return _as_recorded(call, INTEGER)
    (number,) = _numbers(call)
    if not number.may_be(FLOAT):
        return values_of(number)
    gave_float = call.walker.record.value(call.node).kinds & FLOAT
    if rounds_up and not call.walker.version.has_integers:
        # That float is mostly -0. If it shows, verification finds out.
        gave_float = gave_float and INTEGERS in call.walker.demoted
    if not (gave_float or call.walker.version.has_integers):
        # Lua's result may be -0, or be printed with an exponent.
        call.walker.typing.unwrapped.add(call.node)
    return values_of(A_NUMBER if gave_float else AN_INTEGER)


def _absolute(call: Call) -> Values | None:
    if not call.takes(NUMBER):
        return _as_recorded(call, NUMBER)
    walker, (number,) = call.walker, _numbers(call)
    if not walker.version.has_integers:
        number = number.between(-MAX_INTEGER, MAX_INTEGER)
    if not number.may_be(INTEGER) or number.low > MIN_INTEGER:
        return values_of(from_lattice(exact.absolute_type(number.scalar())))
    # The least integer is its own absolute value.
    seen = walker.record.value(call.node)
    if not seen or seen.kinds & INTEGER and seen.low < 0 or INTEGERS in walker.demoted:
        walker.typing.irregular.add(call.node)
        return values_of(Type(number.kinds))
    walker.typing.unwrapped.add(call.node)
    return values_of(Type(number.kinds, 0, MAX_INTEGER))


def _extreme(pick: Callable[[int, int], int], call: Call) -> Values | None:
    items, _, rest = call.arguments
    every = [each.truthy() for each in (*items, *([] if rest is None else [rest]))]
    if not every or any(each.kinds & ~NUMBER for each in every):
        return _as_recorded(call, NUMBER)
    if not all(each.kinds for each in every[: len(items)]):
        return NO_RETURN
    if call.arguments.length is None:
        # Python's padding of a short list would be compared too.
        if rest is None:
            return None
        return values_of(reduce(call.walker.join, every)._replace(misses=frozenset()))
    scalars = (each.scalar() for each in every)
    return values_of(from_lattice(exact.extreme_type(pick, *scalars)))


def _remainder(call: Call) -> Values | None:
    if not call.takes(NUMBER, NUMBER):
        return None
    left, right = _numbers(call)
    if left.is_never or right.is_never:
        return NO_RETURN
    result = from_lattice(exact.remainder_type(left.scalar(), right.scalar()))
    largest = max(-right.low, right.high, 1) - 1
    return values_of(result.between(-largest if left.low < 0 else 0, largest))


def _takes_only_a_number(call: Call) -> bool:
    """For functions that accept any value. A port raises for a nil that no run had."""
    return call.takes(NUMBER) and not (
        call.arguments.at(0).may_be(FALSY)
        and call.walker.record.value(call.nodes[0]).kinds & ~NUMBER
    )


def _to_integer(call: Call) -> Values | None:
    _expect_fractions(call)
    if not _takes_only_a_number(call):
        return None
    walker, (number,) = call.walker, _numbers(call)
    if not number.may_be(FLOAT):
        return values_of(number)
    if walker.record.value(call.node).has_nil:
        walker.typing.optional.add(call.node)
    return values_of(tables.item_of(walker, call.node, AN_INTEGER))


def _number_type(call: Call) -> Values | None:
    _expect_fractions(call)
    return values_of(A_STRING) if _takes_only_a_number(call) else None


def _random(call: Call) -> Values | None:
    """It keeps its exact form, so that a seed gives Lua's series."""
    if call.types is None or not call.takes(NUMBER, NUMBER, optional=2):
        return None
    bounds = _numbers(call)
    if not bounds:
        return values_of(A_FLOAT)
    # `math.random(0)` gives any integer.
    if any(each.kinds != INTEGER for each in bounds):
        return values_of(AN_INTEGER) if all(it.kinds for it in bounds) else NO_RETURN
    if len(bounds) == 1 and bounds[0].low <= 0:
        return values_of(AN_INTEGER)
    low = bounds[0].low if len(bounds) == 2 else 1
    return values_of(Type(INTEGER, low, max(low, bounds[-1].high)))


_OF_ONE_REAL: Final = "acos asin cos cosh deg exp log10 rad sin sinh sqrt tan tanh"
# None of these changes anything.
PURE_RULES: Final[dict[str, Rule]] = {
    **{f"math.{name}": partial(_real, 1, 0) for name in _OF_ONE_REAL.split()},
    **{
        member.name: partial(_of_words, from_lattice(member.returns.at(0)))
        for member in (*bits.BIT32, *bits.BIT)
        if member.returns
    },
    "math.abs": _absolute,
    "math.atan": _one_or_two,
    "math.atan2": partial(_real, 2, 0),
    "math.ceil": partial(_rounded, True),
    "math.floor": partial(_rounded, False),
    "math.fmod": _remainder,
    "math.log": _one_or_two,
    "math.max": partial(_extreme, max),
    "math.min": partial(_extreme, min),
    "math.pow": partial(_real, 2, 0),
    "math.tointeger": _to_integer,
    "math.type": _number_type,
}
RULES: Final[dict[str, Rule]] = PURE_RULES | {"math.random": _random}
