"""`math.random` and `math.randomseed` before Lua 5.4, which scale a fraction."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import MAX_INTEGER, Value
from intopy.runtime.lua.library.numbers.bits import check_c_int, check_word
from intopy.runtime.lua.library.numbers.generators import LaggedFibonacci, Tausworthe
from intopy.runtime.lua.library.numbers.math_functions import check_float
from intopy.runtime.lua.library.numbers.math_random import (
    REGISTRY_KEY,
    arbitrary_seeds,
    install,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
    check_number,
)
from intopy.runtime.typed_lua.doubles import double_floor, rounded, simplest, truncated

_RAND_MAX: Final = 2**31 - 1


def _rand() -> int:
    generator = current_state().registry.hash_.get(REGISTRY_KEY)
    if type(generator) is not LaggedFibonacci:
        generator = install(LaggedFibonacci())
    return (generator.draws_ or generator.refill_()).pop()


def _scaled(fraction: float, low: float, high: float) -> float:
    number = double_floor(fraction * (high - low + 1)) + low
    # Inference relies on an `int` between two others.
    return simplest(number) if type(number) is float else rounded(number)


def _interval(
    check: Callable[[Value, int], float],
    low: Value,
    high: Value,
    rest: tuple[Value, ...],
) -> tuple[float, float]:
    """The bounds in Lua 5.1 and 5.2, which differ only in how they read each."""
    if rest:
        raise library_error("wrong number of arguments")
    first = check(low, 1)
    first, last = (1, first) if high is MISSING else (first, check(high, 2))
    if not first <= last:
        raise argument_error(1 if high is MISSING else 2, "interval is empty")
    return first, last


@builtin
def lua53_random(low: Value = MISSING, high: Value = MISSING, *rest: Value) -> float:
    fraction = _rand() * 2.0**-31
    if low is MISSING:
        return fraction
    if rest:
        raise library_error("wrong number of arguments")
    low = check_integer(low, 1)
    low, high = (1, low) if high is MISSING else (low, check_integer(high, 2))
    if low > high:
        raise argument_error(1, "interval is empty")
    if high - low > MAX_INTEGER:
        raise argument_error(1, "interval too large")
    return int(fraction * (float(high - low) + 1)) + low


@builtin
def lua53_randomseed(seed: Value = MISSING, *_: Value) -> tuple[()]:
    install(LaggedFibonacci(truncated(check_float(seed, 1))))
    _rand()
    return ()


@builtin
def lua52_random(low: Value = MISSING, high: Value = MISSING, *rest: Value) -> float:
    fraction = _rand() % _RAND_MAX / _RAND_MAX
    if low is MISSING:
        return fraction
    return _scaled(fraction, *_interval(check_number, low, high, rest))


@builtin
def lua52_randomseed(seed: Value = MISSING, *_: Value) -> tuple[()]:
    install(LaggedFibonacci(check_word(seed, 1)))
    _rand()
    return ()


@builtin
def lua51_random(low: Value = MISSING, high: Value = MISSING, *rest: Value) -> float:
    fraction = _rand() % _RAND_MAX / _RAND_MAX
    if low is MISSING:
        return fraction
    first, last = _interval(check_c_int, low, high, rest)
    return int(fraction * (last - first + 1)) + first


@builtin
def lua51_randomseed(seed: Value = MISSING, *_: Value) -> tuple[()]:
    install(LaggedFibonacci(check_integer(seed, 1)))
    return ()


@builtin
def luajit_random(low: Value = MISSING, high: Value = MISSING, *_: Value) -> float:
    generator = current_state().registry.hash_.get(REGISTRY_KEY)
    if type(generator) is not Tausworthe:
        generator = install(Tausworthe())
    fraction = generator.fraction_()
    if low is MISSING:
        return fraction
    if high is MISSING:
        return _scaled(fraction, 1, check_number(low, 1))
    return _scaled(fraction, check_number(low, 1), check_number(high, 2))


@builtin
def luajit_randomseed(seed: Value = MISSING, *_: Value) -> tuple[()]:
    install(
        Tausworthe(arbitrary_seeds()[1] if seed is MISSING else check_float(seed, 1))
    )
    return ()
