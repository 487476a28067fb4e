"""`math.random` and `math.randomseed`, which give the same numbers as Lua's."""

from __future__ import annotations

from time import time
from typing import Final, TypeVar

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Userdata, Value, wrap
from intopy.runtime.lua.library.numbers.xoshiro import Xoshiro
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
)
from intopy.runtime.lua.tables.raw import raw_set

__all__ = ["random", "randomseed"]

Generator = TypeVar("Generator", bound=Userdata)

REGISTRY_KEY: Final = "_RANDOM"


def install(generator: Generator) -> Generator:
    raw_set(current_state().registry, REGISTRY_KEY, generator)
    return generator


def arbitrary_seeds() -> tuple[int, int]:
    from os import urandom

    return int(time()), int.from_bytes(urandom(8), signed=True)


@builtin
def random(low: Value = MISSING, high: Value = MISSING, *rest: Value) -> int | float:
    generator = current_state().registry.hash_.get(REGISTRY_KEY)
    if type(generator) is not Xoshiro:
        generator = install(Xoshiro(*arbitrary_seeds()))
    bits = (generator.draws_ or generator.refill_()).pop()
    if low is MISSING:
        return (bits >> 11) * 2.0**-53
    if rest:
        raise library_error("wrong number of arguments")
    if type(low) is not int:
        low = check_integer(low, 1)
    if high is MISSING:
        if not low:
            return wrap(bits)
        low, high = 1, low
    elif type(high) is not int:
        high = check_integer(high, 2)
    span = high - low
    if span < 0:
        raise argument_error(1, "interval is empty")
    mask = (1 << span.bit_length()) - 1
    bits &= mask
    while bits > span:
        bits = (generator.draws_ or generator.refill_()).pop() & mask
    return low + bits


@builtin
def randomseed(
    first: Value = MISSING, second: Value = None, *_: Value
) -> tuple[int, int]:
    if first is MISSING:
        seeds = arbitrary_seeds()
    else:
        first_seed = check_integer(first, 1)
        seeds = first_seed, 0 if second is None else check_integer(second, 2)
    install(Xoshiro(*seeds))
    return seeds
