"""Gives instances of subclasses where the type is their base."""

from enum import Enum, IntEnum
from typing import NamedTuple

from .promoted import same


class Level(IntEnum):
    LOW = 1


class Colour(str, Enum):  # noqa: UP042
    RED = "red"


class Point(NamedTuple):
    x: int
    y: int


class Doubling(list[int]):
    def append(self, item: int) -> None:
        super().append(item * 2)


def is_small(n: int) -> int:
    return n < 2


def case_subclasses_keep_their_classes() -> object:
    pair: tuple[int, int] = Point(1, 2)
    items: list[int] = Doubling()
    items.append(1)
    name: str = Colour.RED
    return same(True), same(Level.LOW), is_small(1), pair, items, f"{name}!"
