from __future__ import annotations

from collections.abc import Callable
from math import pow
from sys import argv
from typing import Protocol

from intopy.ported import (
    Cell,
    format_number,
    live_items,
    open_module,
    show,
    to_integer,
    to_lua,
    unpadded,
    wrap,
)
from intopy.runtime.lua import equal, numeric_range, spread
from intopy.runtime.lua.ported_package import run_main
from intopy.runtime.lua.stdlib import print as lua_print

open_module()
_MASK_64 = 0xFFFFFFFFFFFFFFFF


class VariadicFunction(Protocol):
    def __call__(self, /, *args: int) -> int: ...


class VariadicFunction2(Protocol):
    def __call__(self, /, *args: int) -> int: ...


def item_at(list_: list[int], i: int) -> int:
    """Places where Python's plainest form would mean something else."""
    return list_[i - 1 if i > 0 else len(list_)]


def find(list_: list[str], i: int) -> str:
    found = list_[i - 1] if 0 < i <= len(list_) else None
    if found is not None:
        return found
    return "none"


def fill(n: int, step: int) -> int:
    list_: list[int] = []
    for i in numeric_range(1, n, step):
        assert len(list_) == i - 1
        list_.append(i)
    return len(list_)


def first_or(value: int | None, default: int) -> int:
    return value if value is not None else default


def pad(text: str, width: int = 4) -> str:
    return f"{text}{width}"


def counters(n: int) -> int:
    made: list[Callable[[], int]] = []
    for i in range(1, n + 1):
        count: Cell[int] = Cell(i)

        def made_function(*, count: Cell[int] = count) -> int:
            count.value += 1
            return count.value

        made.append(made_function)
    total = 0
    for counter in made:
        total += counter() * counter()
    return total


def prune(n: int) -> int:
    left = 0
    squares: dict[str, int] = {f"k{i}": i * i for i in range(1, 7)}
    for key, square in live_items(squares):
        if square > n:
            squares.pop(key, None)
    for _ in squares:
        left += 1
    return left


def swap(first: int, second: int, *args: int) -> tuple[int, ...]:
    return second, first, *args


def sum(*args: int) -> int:
    total = 0
    for item in args:
        total += item
    return total


def scaled(factor: int, *args: int) -> tuple[int, ...]:
    values: list[int] = [*args]
    for i in range(len(values)):
        values[i] *= factor
    return tuple(values)


def twice(f: VariadicFunction) -> VariadicFunction2:
    def inner(*args: int) -> int:
        return 2 * f(*args)

    return inner


def maybe(n: int) -> int | None:
    return n if n > 1 else None


def main() -> None:
    def CASES_function(n: int) -> None:
        print(item_at([1, 2, 3, 4, 5], n) + 1)

    def CASES_function_2(n: int) -> None:
        print(find(["a", "b", "c", "d", "e"], n))

    def CASES_function_3(n: int) -> None:
        print(fill(3, n))

    def CASES_function_4(n: int) -> None:
        print(first_or(n - 1 if n < 3 else None, 7), pad("x"), pad("y", n), sep="\t")

    def CASES_function_5(n: int) -> None:
        print(
            format_number(n / 2),
            n // 2,
            n % 3,
            format_number(pow(2, n)),
            format_number(n + 0.5),
            wrap(1 << wrap(n)),
            (n & _MASK_64) >> 1,
            sep="\t",
        )

    def CASES_function_6(n: int) -> None:
        print(format_number(float(6) / n), 6 // n, sep="\t")

    def CASES_function_7(n: int) -> None:
        print(counters(n), prune(n), sep="\t")

    def CASES_function_8(n: int) -> None:
        print(
            sum(*swap(n, 2, 3)), swap(1, n)[0], twice(sum)(*scaled(n, 1, 2)), sep="\t"
        )

    def CASES_function_9(n: int) -> None:
        lua_print(*spread(unpadded(maybe(n), int | None, 0)))

    def CASES_function_10(n: int) -> None:
        a: list[int] = [n]
        b: list[int] = [n]
        print(
            show(equal(to_lua(a, list[int]), to_lua(b, list[int]))),
            show(True),
            show((n > 0) == (n == 1)),
            show(n == n + 0.0),
            sep="\t",
        )

    CASES: list[Callable[[int], None]] = [
        CASES_function,
        CASES_function_2,
        CASES_function_3,
        CASES_function_4,
        CASES_function_5,
        CASES_function_6,
        CASES_function_7,
        CASES_function_8,
        CASES_function_9,
        CASES_function_10,
    ]

    part, n = to_integer(argv[1]), to_integer(argv[2])
    for number, case in enumerate(CASES, 1):
        if part == 0 or part == number:
            case(n)


if __name__ == "__main__":
    run_main(main, "main.lua")
