"""Stays interpreted, beside the compiled modules."""

from collections.abc import Callable

from . import objects

if __name__ == "__main__":
    pass


class Scale:
    factor: float = 2


def one() -> float:
    return 1


def call(function: Callable[[float], float]) -> float:
    return function(3)


class Larger(objects.Extended):
    def size(self) -> int:
        return 2
