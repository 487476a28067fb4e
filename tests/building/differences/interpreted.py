"""Stays interpreted, beside the compiled modules."""

from collections.abc import Callable

if __name__ == "__main__":
    pass


class Scale:
    factor: float = 2


def one() -> float:
    return 1


def call(function: Callable[[float], float]) -> float:
    return function(3)
