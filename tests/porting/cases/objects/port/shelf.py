from dataclasses import dataclass
from typing import Annotated

from intopy.ported import LuaError
from intopy.ported.byte_strings import open_module, to_lua
from intopy.runtime.lua import Value, as_integer, fields, subtract
from intopy.runtime.lua.stdlib import type as lua_type

open_module()


@dataclass(slots=True, eq=False)
class Weight:
    _weight: int


class Crate:
    """A library, of which the runs call only a part."""

    __lua_new__ = ".new"
    _weight: int

    def __init__(self, weight: int) -> None:
        self._weight = weight

    def weigh(self) -> int:
        return self._weight


class Shelf:
    __lua_new__ = ".new"
    crates: list[Crate | Weight]
    made: dict[int, Crate]
    text: float | str | None = None
    sign: Value = None

    def __init__(self) -> None:
        self.crates, self.made = [], {}

    def add(self, crate: Crate | Weight) -> None:
        self.crates.append(crate)

    def total(self) -> int:
        sum = 0
        for crate in self.crates:
            sum += crate._weight
        return sum

    def crate_of(self, weight: int) -> Annotated[Crate | None, "0 or more results"]:
        if weight < 1:
            return None
        if weight not in self.made:
            owner = self.made
            owner[weight] = Crate(weight)
        return self.made[weight]

    def label(self, text: float | str) -> None:
        expect(["string", "number"], text)
        self.text = text

    def mark(self, sign: Value = None) -> None:
        expect(["boolean", "table"], sign)
        self.sign = sign

    def fits(self, crate: Crate, count: float) -> bool:
        return crate.weigh() < doubled(count)


def expect(kinds: list[str], value: Value) -> None:
    for kind in kinds:
        if lua_type(value) == kind:
            return
    raise LuaError("./shelf.lua:33: expected " + " or ".join(kinds))


def doubled(count: float) -> float:
    return count * 2


def difference(first: Crate, second: Crate | None) -> int:
    return as_integer(subtract(first._weight, fields(to_lua(second))._weight))
