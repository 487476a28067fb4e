"""What a test uses from outside the package, in ways that the package does not."""

import os
from abc import ABC, abstractmethod
from enum import IntEnum, StrEnum
from math import sqrt
from os import getpid
from typing import ClassVar, Final, Protocol

LIMIT: Final = 10
factor = 2


class Animal(ABC):
    @abstractmethod
    def legs(self) -> int:
        return 0

    def feet(self) -> int:
        return self.legs()


class Bird(Animal):
    def legs(self) -> int:
        return 2


class Plant(ABC):
    @abstractmethod
    def height(self) -> int: ...


class Flat(Protocol):
    def area(self) -> int: ...


class Square(Flat):
    def area(self) -> int:
        return 1


class Meter:
    unit: ClassVar[str] = "m"
    start = 0

    def read(self) -> int:
        return self.start

    def label(self) -> str:
        return f"{self.read()} {self.unit}"


class Size(IntEnum):
    SMALL = 1


class Word(StrEnum):
    YES = "yes"


def unused() -> None:
    pass


def double(n: int) -> int:
    return n * 2


def scaled(n: int) -> int:
    return min(double(n) * factor, LIMIT * len(os.sep) * 2)


def process() -> int:
    return getpid()


def half(x: float) -> float:
    return sqrt(x * x) / 2


def halves(xs: list[float]) -> list[float]:
    return [half(x) for x in xs]


def swapped(pair: tuple[int, int]) -> tuple[int, int]:
    return pair[1], pair[0]


def has(table: dict[str, int], key: str) -> bool:
    return key in table


def pushed(items: list[int]) -> list[int]:
    items.append(1)
    return items


def added(items: set[int]) -> None:
    items.add(1)


def loud(text: str) -> str:
    return text.upper()


def shown(value: object) -> object:
    return (value, value + 1) if isinstance(value, int) else None


def case_plain_values() -> object:
    return halves([1.0]), Meter().label(), loud(Word.YES), f"{Word.YES}"


def case_subclasses_that_pass_a_test_for_integers() -> object:
    flag: bool | int | str = [True][0]
    return shown(True), shown(Size.SMALL), flag if isinstance(flag, int) else flag[0]


def case_an_abstract_class() -> object:
    classes: list[type[Animal]] = [Bird, Animal]  # type: ignore[type-abstract]
    return [cls().feet() for cls in classes]


def case_a_list_that_is_extended_from_itself() -> object:
    items = [1]
    items.extend(item + 1 for item in items if item < 4)
    return items


def case_a_float_that_is_read_after_del() -> object:
    x = 0.5
    for _ in range(2):
        y = x + 1.0
        del x
    return y


def case_floats_in_a_tuple_that_is_read_after_del() -> object:
    pair = 0.5, 1.5
    for _ in range(2):
        last = pair
        del pair
    return last


def nothing(n: int) -> tuple[()]:
    if n:
        raise KeyError(n)
    return ()


def case_an_exception_in_place_of_an_empty_tuple() -> object:
    return nothing(0), nothing(1)
