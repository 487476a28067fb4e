"""The variables of a running or paused frame."""

from __future__ import annotations

import sys
from types import CodeType, FrameType
from typing import Final

from intopy.runtime.cpython.code_objects import takes_any_count

_IS_FUNCTION: Final = 0x1  # CO_OPTIMIZED


def is_function(frame: FrameType) -> bool:
    """A module's variables are its globals instead."""
    return bool(frame.f_code.co_flags & _IS_FUNCTION)


def variables_of(frame: FrameType) -> dict[str, object]:
    """The value of each bound variable of a function, its free ones included."""
    if not is_function(frame):
        return {}
    view = frame.f_locals
    variables = dict(view.items())
    # It is a copy, which would keep every value alive. A debugger writes it back.
    if sys.version_info < (3, 13) and sys.gettrace() is None:
        view.clear()
    return variables


def set_variable(frame: FrameType, name: str, value: object) -> None:
    """Assigns a variable of a function that is running or paused, as debuggers do."""
    view = frame.f_locals
    view[name] = value
    if sys.version_info < (3, 13):
        from ctypes import c_int, py_object, pythonapi

        pythonapi.PyFrame_LocalsToFast(py_object(frame), c_int(0))
        if sys.gettrace() is None:
            view.clear()


def lasting_names(code: CodeType) -> tuple[str, ...]:
    """A function's parameters and free variables."""
    count = code.co_argcount + code.co_kwonlyargcount + takes_any_count(code)
    return code.co_varnames[:count] + code.co_freevars


def frames_from(frame: FrameType | None) -> list[FrameType]:
    """The frame, and all that are below it."""
    frames = []
    while frame is not None:
        frames.append(frame)
        frame = frame.f_back
    return frames
