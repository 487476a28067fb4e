"""Keeping programs within JavaScript's stack, whose end is fatal to Pyodide.

CPython can't see that stack. In Node it holds some 250 calls from C into Python, such
as those of metamethods, and each of those takes two frames or more.
"""

import sys
from collections.abc import Callable
from typing import Final, TypeVar

Result = TypeVar("Result")

IS_STACK_UNGUARDED: Final = sys.platform == "emscripten"
_SAFE_FRAMES: Final = 380
# While a program runs: the recursion limit that the host had set. There is one thread.
_hosts_limit: int | None = None


def with_safe_depth(program: Callable[[], Result]) -> Result:
    global _hosts_limit
    if not IS_STACK_UNGUARDED or _hosts_limit is not None:
        return program()
    frame, depth = sys._getframe().f_back, 0
    while frame is not None:
        frame, depth = frame.f_back, depth + 1
    try:
        _hosts_limit = sys.getrecursionlimit()
        return _with_limit(min(depth + _SAFE_FRAMES, _hosts_limit), program)
    finally:
        _hosts_limit = None


def with_hosts_depth(action: Callable[[], Result]) -> Result:
    """For the compiler, whose recursion seldom passes through C."""
    return action() if _hosts_limit is None else _with_limit(_hosts_limit, action)


def _with_limit(limit: int, action: Callable[[], Result]) -> Result:
    outer = sys.getrecursionlimit()
    try:
        sys.setrecursionlimit(limit)
        return action()
    finally:
        sys.setrecursionlimit(outer)
