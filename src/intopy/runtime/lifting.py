"""Run-time support for functions that nest more deeply than CPython allows.

The compiler moves such a function to the top level, inside a template.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any


def enclose(template: Callable[[], Any], variables: Callable[[], object]) -> Any:
    """Runs the function that `template` returns, on the cells of `variables`."""
    cells = variables.__closure__ or ()
    by_name = dict(zip(variables.__code__.co_freevars, cells, strict=True))
    define = template()
    closure = tuple(by_name[name] for name in define.__code__.co_freevars)
    return FunctionType(define.__code__, define.__globals__, closure=closure)()
