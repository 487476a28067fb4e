"""Support for a function that was nested too deeply to be written in its place."""

from collections.abc import Callable
from types import FunctionType
from typing import Any


def enclose(template: Callable[[], Any], variables: Callable[[], object]) -> Any:
    """Runs the function that a template gives, on the variables that a lambda sees."""
    cells = variables.__closure__ or ()
    by_name = dict(zip(variables.__code__.co_freevars, cells, strict=True))
    define = template()
    closure = tuple(by_name[name] for name in define.__code__.co_freevars)
    return FunctionType(define.__code__, define.__globals__, closure=closure)()
