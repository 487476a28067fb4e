"""Importing this fails, after mypyc has made its classes."""

from collections.abc import Callable


class Early:
    """It has a docstring."""


def counter() -> Callable[[], int]:
    return lambda: 1


raise KeyError("setting")
