"""What CPython knows of a running function, but offers no attribute for.

It takes `ctypes`, so only debugging and the freeing of coroutines import it.
"""

from __future__ import annotations

import ctypes
import gc
from sys import _getframe
from types import CellType, CodeType, FrameType, FunctionType
from typing import Final

_WORD: Final = ctypes.sizeof(ctypes.c_void_p)
_SEARCHED_WORDS: Final = 12
# From 3.14, a frame marks in these bits each reference that it only borrows.
_TAG_BITS: Final = 0b11
# The flags of a generator, a coroutine and an asynchronous generator.
_RESUMABLE: Final = 0x20 | 0x80 | 0x200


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


def _own_slots(code: CodeType) -> int:
    """How many of a frame's variables come before its free ones."""
    return len({*code.co_varnames, *code.co_cellvars})


def held_by(frame: FrameType | None) -> list[object]:
    """The counted references in the functions and variables of a paused stack.

    Only those to containers, and none of a generator's, which the collector sees.
    """
    addresses: list[int] = []
    while frame is not None:
        code, data = frame.f_code, _data_of(frame)
        if not code.co_flags & _RESUMABLE:
            count = _own_slots(code) + len(code.co_freevars)
            addresses += (ctypes.c_size_t * count).from_address(data + _FRAME_LOCALS)
            addresses.append(_word_at(data + _FRAME_FUNCTION))
        frame = frame.f_back
    counted = [each for each in addresses if each and not each & _TAG_BITS]
    words = (ctypes.c_size_t * len(counted))(*counted)
    objects = (ctypes.py_object * len(counted)).from_buffer(words)
    return [*filter(gc.is_tracked, objects)]


def replace_cell(
    function: FunctionType, name: str, cell: CellType, frames: list[FrameType]
) -> None:
    """Rebinds a free variable, also in the frames that are running the function."""
    code = function.__code__
    index = code.co_freevars.index(name)
    cells = list(function.__closure__ or ())
    old, cells[index] = cells[index], cell
    slot = _own_slots(code) + index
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
