"""What CPython knows of a running function, but offers no attribute for.

This is the one module that uses `ctypes`. Only debugging facilities import it.
"""

from __future__ import annotations

import ctypes
from sys import _getframe
from types import CellType, FrameType, FunctionType
from typing import Final

_WORD: Final = ctypes.sizeof(ctypes.c_void_p)
_SEARCHED_WORDS: Final = 12
# From 3.14, a frame marks in these bits each reference that it only borrows.
_TAG_BITS: Final = 0b11


def _word_at(address: int) -> int:
    return ctypes.c_size_t.from_address(address).value


def _id_at(address: int) -> int:
    """The `id` of the object that a frame's function or variable refers to."""
    return _word_at(address) & ~_TAG_BITS


def _data_of(frame: FrameType) -> int:
    """A frame object holds `f_back`, then a pointer to the interpreter's data."""
    return _word_at(id(frame) + object.__basicsize__ + _WORD)


def _offset_of(held: object, address: int) -> int:
    offsets = range(0, _SEARCHED_WORDS * _WORD, _WORD)
    return next(at for at in offsets if _id_at(address + at) == id(held))


def _measure_frame(first_local: object) -> tuple[int, int, int]:
    """Versions order these fields differently, so each is found by what it holds."""
    data = _data_of(_getframe())
    return (
        _offset_of(_measure_frame, data),
        _offset_of(globals(), data),
        _offset_of(first_local, data),
    )


_FRAME_FUNCTION, _FRAME_GLOBALS, _FRAME_LOCALS = _measure_frame(object())
_FUNCTION_GLOBALS: Final = _offset_of(globals(), id(_measure_frame))


def function_of(frame: FrameType) -> FunctionType:
    """The function that a frame is running, or ran."""
    address = _id_at(_data_of(frame) + _FRAME_FUNCTION)
    function: object = ctypes.cast(address, ctypes.py_object).value
    assert isinstance(function, FunctionType)
    return function


def replace_cell(
    function: FunctionType, name: str, cell: CellType, frames: list[FrameType]
) -> None:
    """Rebinds a free variable, also in the frames that are running the function."""
    code = function.__code__
    index = code.co_freevars.index(name)
    cells = list(function.__closure__ or ())
    old, cells[index] = cells[index], cell
    slot = len({*code.co_varnames, *code.co_cellvars}) + index
    for frame in frames:
        _swap(_data_of(frame) + _FRAME_LOCALS + slot * _WORD, old, cell)
    closure = ctypes.py_object(tuple(cells))
    ctypes.pythonapi.PyFunction_SetClosure(ctypes.py_object(function), closure)


def replace_globals(
    function: FunctionType, namespace: dict[str, object], frames: list[FrameType]
) -> None:
    """The caller keeps the old globals alive, as a frame only borrows them."""
    _swap(id(function) + _FUNCTION_GLOBALS, function.__globals__, namespace)
    for frame in frames:
        address = _data_of(frame) + _FRAME_GLOBALS
        ctypes.c_size_t.from_address(address).value = id(namespace)


def _swap(address: int, old: object, new: object) -> None:
    """Replaces a counted reference, which has no tag, if it is the one expected."""
    if _word_at(address) == id(old):
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(new))
        ctypes.c_size_t.from_address(address).value = id(new)
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(old))
