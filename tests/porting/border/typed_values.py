"""A port of `values.lua`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Final, TypeVar

from intopy.ported import LuaError, error_value, format_number, to_lua
from intopy.runtime.lua import Value

T = TypeVar("T")

VERSION: Final = "é1"
# What is here can't go back to being an ordinary table.
_held: list[object] = []
__lua_names__ = {"list_": "list"}


@dataclass(slots=True, eq=False)
class Item:
    name: str
    count: int
    from_: str | None = None
    sold: bool = False


@dataclass(slots=True, eq=False)
class Node:
    value: int
    next: Node | None


@dataclass(slots=True, eq=False)
class Shop:
    items: list[Item]
    prices: dict[str, float]
    tags: set[str]
    place: tuple[int, int]
    extra: Value


class Shape:
    __lua_new__ = ".new"
    sides: ClassVar[int] = 0
    name: str
    label: str | None

    def __init__(self, name: str = "shape") -> None:
        self.name = name
        self.label = None

    def area(self) -> float:
        return 0

    def describe(self, prefix: str = "a") -> str:
        return f"{prefix} {self.name} of {format_number(self.area())}"

    @staticmethod
    def unit() -> str:
        return "cm"

    def __str__(self) -> str:
        return f"<{self.name}>"


class Square(Shape):
    __lua_new__ = ":new"
    sides = 4
    side: int

    def __init__(self, side: int) -> None:
        super().__init__("square")
        self.side = side

    def area(self) -> float:
        return self.side * self.side

    @classmethod
    def smallest(cls) -> Square:
        return cls(1)


class Vector:
    __lua_new__ = "()"
    x: float
    y: float

    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y

    def __add__(self, other: Vector) -> Vector:
        return Vector(self.x + other.x, self.y + other.y)

    def __mul__(self, factor: float) -> Vector:
        return Vector(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> Vector:
        return self * factor

    def __neg__(self) -> Vector:
        return Vector(-self.x, -self.y)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Vector):
            return NotImplemented
        return self.x == other.x and self.y == other.y

    __hash__ = object.__hash__

    def __lt__(self, other: Vector) -> bool:
        return self.x < other.x

    def __le__(self, other: Vector) -> bool:
        return self.x <= other.x

    def __len__(self) -> int:
        return 2

    def __call__(self, factor: float) -> tuple[float, float]:
        return self.x * factor, self.y * factor

    def __concat__(self, text: str) -> str:
        return f"{self}{text}"

    def __str__(self) -> str:
        return f"({format_number(self.x)}, {format_number(self.y)})"


def _hold(value: T) -> T:
    _held.append(value)
    return value


def list_(count: int) -> list[int]:
    return _hold([10 * i for i in range(1, count + 1)])


def fresh_list() -> list[int]:
    return [1, 2, 3]


def words() -> list[str]:
    return _hold(["pear", "épée", "fig"])


def flags() -> list[bool]:
    return _hold([True, False, True])


def sparse() -> list[int | None]:
    return _hold([1, 2, 3, 4])


def by_name() -> dict[str, int]:
    return _hold({"a": 1, "é": 2, "size_": 3, "__class__": 4})


def by_number() -> dict[int, int]:
    return _hold({3: 30, 1: 10, 2: 20, -1: 5})


def by_anything() -> dict[int | bool | str, int | bool | str]:
    return _hold({1: True, "a": 1, False: "no"})


def numbers_seen() -> set[int]:
    return _hold({1, 2, 7})


def item() -> Item:
    return _hold(Item("rope", 3))


_shop: Final = Shop(
    [Item("épée", 1, "Ely", True), Item("rope", 40)],
    {"épée": 12.5, "rope": 4},
    {"open"},
    (3, 4),
    to_lua("é"),
)


def shop() -> Shop:
    return _shop


def restock(shop: Shop, name: str) -> Item:
    shop.items.append(Item(name, 0))
    shop.prices[name] = 0.5
    return shop.items[-1]


def total(numbers: list[int]) -> int:
    return sum(numbers)


def mean(numbers: list[float]) -> float:
    return sum(numbers) / len(numbers)


def push(numbers: list[int], number: int) -> list[int]:
    numbers.append(number)
    return _hold(numbers)


def put(counts: dict[str, int], key: str, count: int | None) -> None:
    if count is None:
        counts.pop(key, None)
    else:
        counts[key] = count


def depth(node: Node | None, most: int) -> int:
    count = 0
    while node is not None and count < most:
        node, count = node.next, count + 1
    return count


def names(items: list[Item]) -> str:
    return ",".join(each.name for each in items)


def characters(text: str) -> int:
    return len(text)


def divide(a: int, b: int = 2) -> tuple[int, int]:
    return a // b, a % b


def nothing() -> None:
    pass


def count(first: str, *rest: int | None) -> tuple[str, int]:
    return first, len(rest)


def find(numbers: list[int], wanted: int) -> tuple[int, None] | tuple[None, str]:
    if wanted in numbers:
        return numbers.index(wanted) + 1, None
    return None, "absent"


def apply(function: Callable[[int, str], tuple[str, bool]], number: int) -> str:
    text, flag = function(number, "é")
    return text + ("+" if flag else "-")


def same(a: Callable[[int], int], b: Callable[[int], int]) -> bool:
    return a is b


def identity(function: Callable[[int], int]) -> Callable[[int], int]:
    return function


def adder(step: int) -> Callable[[int], int]:
    return lambda number: number + step


def countdown(start: int) -> Iterator[tuple[int, str]]:
    for number in range(start, 0, -1):
        yield number, "é" * number


def drain(numbers: Iterator[int]) -> int:
    return sum(numbers)


def fail(how: str) -> None:
    if how == "item":
        raise LuaError(_shop.items[0])
    raise LuaError(42 if how == "number" else None if how == "nil" else how)


def guard(function: Callable[[], None]) -> Value:
    try:
        function()
    except LuaError as problem:
        return error_value(problem)
    return "fine"


def is_square(shape: Shape) -> bool:
    return isinstance(shape, Square)


def set_sides(count: int) -> None:
    Shape.sides = count


def forget() -> None:
    _held.clear()
