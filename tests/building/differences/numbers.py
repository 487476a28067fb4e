from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Literal, NamedTuple, TypeVar, cast

from intopy.ported import (
    DefaultTable,
    format_number,
    narrow,
    number_or,
    printable,
    to_number,
)

from . import interpreted

T = TypeVar("T")
Change = Callable[[float], float]
BIG = 2**53 + 1
level: float = 1


def same(x: float) -> float:
    return x


def twice(x: float = 4) -> float:
    return x * 2


def first(items: list[T]) -> T:
    return items[0]


def case_parameters_and_results() -> object:
    return same(3), same(2.5), same(BIG), same(True), twice(), twice(x=1), -same(0)


def case_operators() -> object:
    a, b = same(7), same(-2)
    return a + b, a * b, a // b, a % b, a / b, a**2, a * 0.5, 0.5 - b, abs(b), a + 1


def case_variables() -> object:
    total: float = 0
    least = math.inf
    x, y = 0.0, 0.0
    for n in (3, 1, 2):
        total += n
        if n < least:
            least = n
        x, y = n, y + n
    return total, least, x, y, level


def case_joins() -> object:
    n, x = len("abc"), math.sqrt(2.0)
    chosen: float = n if n else x
    return max(n, x), min(1, x), [n, x][0], {1: n, 2: x}[1], chosen, n or x, max(n, 3.0)


def case_containers() -> object:
    appended = [0.5]
    appended.append(1)
    stored = [0.0] * 2
    alias = stored
    alias[1] = 7
    extended: list[float] = []
    extended.extend(range(2))
    table = {"a": 0.5}
    table["b"] = 2
    defaults = {"a": 0.5}
    defaults.setdefault("b", 3)
    grid = [[0.5] for _ in range(2)]
    grid[1][0] = 4
    return (
        (appended[1], appended.pop(), stored[1], [x + 1 for x in extended]),
        ([v for _, v in table.items()], defaults["b"], grid[1][0], first(grid[1])),
    )


def case_names_of_builtins_for_other_things() -> object:
    list, iter = [0.5], 1
    list.append(iter)
    lazy = (x for x in list)
    return [*lazy]


def kept(x: float) -> float:
    return x


def case_parameter_of_a_lambda() -> object:
    changes: list[Callable[[float], object]] = [lambda x: kept(x)]
    return changes[0](1), kept(0.5)


def case_key_that_becomes_a_value() -> object:
    table: dict[float, float] = DefaultTable({}, lambda _, key: key)
    return table[2]


def case_defaults_and_sums() -> object:
    floats = {"a": 0.5}
    none: list[float] = []
    found: float = floats.get("b", 0)
    total: float = sum(none)
    return found, total, sum(x for x in none), sum(x / 10 for x in [1] * 10)


def pair(n: int) -> tuple[float, float]:
    return n, n / 2


def halves() -> Iterator[float]:
    yield 0.5
    yield 1
    yield from range(2)


def case_tuples_and_generators() -> object:
    a, b = pair(3)
    *_, last = halves()
    return a, b, pair(2)[0], [-x for x in halves()], last


def negate(x: float) -> float:
    return -x


def apply(change: Callable[[int], float]) -> float:
    return change(2)


def case_functions_as_values() -> object:
    changes: dict[str, Change] = {"a": lambda x: x + 1, "b": lambda x: 5}

    def inner(x: float) -> float:
        return x

    return [f(1) for f in changes.values()], apply(negate), inner(1), negate(0.5)


@dataclass(slots=True, eq=False)
class Point:
    x: float
    y: float = 0


class Row(NamedTuple):
    weight: float


class Shape:
    def __init__(self, size: float) -> None:
        self.size, self.grown = size, 0.0

    def scaled(self, by: float) -> float:
        return by

    def __mul__(self, by: float) -> float:
        return by

    @property
    def area(self) -> float:
        return 4


class Square(Shape):
    def __init__(self, side: float) -> None:
        super().__init__(side)

    def scaled(self, by: float) -> float:
        return Shape.scaled(self, by) + 1


class Box(Generic[T]):
    def __init__(self, item: T) -> None:
        self.item = item


def case_attributes() -> object:
    shape: Shape = Square(2)
    shape.grown = 1
    box = Box(0.5)
    box.item = 2
    (weight,) = Row(3)
    point = Point(1)
    return (
        (point.x, point.y, Row(2).weight, weight, box.item, Box[float](1).item),
        (shape.size, shape.grown, shape.scaled(2), shape * 3, shape.area),
    )


def case_unions() -> object:
    found = []
    values: list[float | str] = [1, 2.0, "a"]
    for value in values:
        if isinstance(value, (int, float)):
            found.append((value, abs(value), max(value, 0.5), isinstance(value, int)))
    anything: object = 3
    return found, cast(float, anything), narrow(anything, float)


def case_numbers_from_elsewhere() -> object:
    read = to_number("3")
    return read, number_or("x", 8), format_number(max(2, read)), format_number(3.0)


def case_numbers_of_interpreted_code() -> object:
    return interpreted.one(), interpreted.Scale().factor, interpreted.call(negate)


def case_large_integers_beside_floats() -> object:
    n, x = int(str(BIG)), math.sqrt(2.0**106)
    return n == x, n > x, x < n, x != n, 0 < x < n, n + x, math.floor(n), float(n)


def case_division_of_large_integers() -> object:
    n = int(str(BIG))
    return n / 3, (n + 2) / n, 10**30 / n, n // -7, n % -7, 0 / -n, int(n / 1)


def case_signed_zeros() -> object:
    zero, two = float("0"), float("2")
    return -zero, zero * -1, -4.0 % two, 4.0 % -two, -zero // two, 0.0, -0.0, 0 * -two


def case_infinities() -> object:
    large, nan = float("inf"), float("nan")
    return 1.0 % large, -1.0 % large, large % 2, nan != nan, not nan, max(nan, 1.0)


def case_product_is_rounded_before_a_sum() -> object:
    x = float("0.1")
    return x * 10.0 - 1.0


def case_power() -> object:
    two, minus = int("2"), float("-8")
    return two**-1, two**70, minus**2, minus**0.5, math.pow(two, 0.5), minus**-1


def case_shifts() -> object:
    n = int("-5")
    return n >> 1, n >> 70, n << 62, n << 70, ~n, n & 2**64 - 1, -(2**62) // (n + 4)


def case_float_division_by_zero() -> object:
    return 1.5 / float("0")


def case_float_modulo_by_zero() -> object:
    return 1.5 % float("0")


def case_integer_modulo_by_zero() -> object:
    return 1 % int("0")


def case_floor_of_infinity() -> object:
    return math.floor(float("inf"))


def case_the_float_that_marks_errors() -> object:
    x = float("-113")
    return x, [x][0], Point(x).x, math.fabs(x) * -1


def compared(n: int) -> bool | int:
    return n > 1 or n


def switched(n: int) -> int | Literal[False]:
    return n if n else False


def case_false_in_place_of_an_integer() -> object:
    return switched(0), switched(1)


def case_booleans_in_unions() -> object:
    n, counts = int("2"), {"a": 1}
    chosen = n if n < 0 else n > 0
    found = counts.get("b", False)
    return compared(2), compared(1), chosen, found, [n, True][1], (n < 0 and n) is False


def case_booleans_beside_integers() -> object:
    values: list[bool | int] = [True, 1]
    either: bool | int = values[0]
    yes = bool(values)
    return (
        [(it,) for it in values],
        either,
        yes + yes,
        1 if not yes else False,
        yes and 2,
    )


def case_a_float_with_its_own_format() -> object:
    return f"{printable(math.inf):05f}|{printable(1.5):05.1f}"


Fallback = TypeVar("Fallback")


def parsed(text: str, default: Fallback) -> float | Fallback:
    return (float(text) if "." in text else int(text)) if text else default


def shifted(n: int, by: int | float | None) -> object:
    return n if by is None else (n + by, n * -by, max(n, by))


def case_an_integer_beside_a_union_of_numbers() -> object:
    n = 1
    by: float = 2
    return n + -parsed("1.5", n), n + parsed("2", n), shifted(n, 1.5), shifted(n, by)
