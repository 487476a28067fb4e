"""The `string` functions that work on bytes and positions alone."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    as_c_int,
    as_parameter,
    check_integer,
    check_string,
)

__all__ = ["byte", "char", "lower", "rep", "reverse", "sub", "upper"]

# Every version allows strings of this size.
MAX_SIZE: Final = 2**31 - 1
_ADDRESS_SPACE: Final = 2**48
# Every version lets a function give this many results.
FEW_RESULTS: Final = 7000


def start_offset(position: Value, argument: int, length: int) -> int:
    """An optional start position, counted from 0. It may lie past the end."""
    if position is None:
        return 0
    start = check_integer(position, argument)
    if start < 0:
        return max(length + start, 0)
    return start and start - 1


def check_allocation(size: int) -> None:
    """Near the largest size, Python would raise `OverflowError`."""
    if size > _ADDRESS_SPACE:
        raise MemoryError


def check_slice_fits_stack(count: int) -> None:
    if count > FEW_RESULTS and count + 3 > current_state().version.max_results:
        raise library_error("stack overflow (string slice too long)")


@builtin
def lua_len(text: Value = MISSING, *_: Value) -> int:
    return len(text if type(text) is str else check_string(as_parameter(text), 1))


@builtin
def sub(
    text: Value = MISSING, first: Value = MISSING, last: Value = None, *_: Value
) -> str:
    if type(text) is not str:
        text = check_string(text, 1)
    if type(first) is not int:
        first = check_integer(first, 2)
    if first > 0:
        first -= 1
    if type(last) is not int:
        if last is None:
            return text[first:]
        last = check_integer(last, 3)
    return text[first:last] if last >= 0 else text[first : last + 1 or None]


@builtin
def byte(
    text: Value = MISSING, first: Value = None, last: Value = None, *_: Value
) -> int | tuple[int, ...]:
    if type(text) is not str:
        text = check_string(text, 1)
    if type(first) is not int:
        first = 1 if first is None else check_integer(first, 2)
    if last is None:
        if first > 0:
            return ord(text[first - 1]) if first <= len(text) else ()
        last = first
    elif type(last) is not int:
        last = check_integer(last, 3)
    elif last == first + 1 and 0 < first < len(text):
        return ord(text[first - 1]), ord(text[first])
    if first > 0:
        first -= 1
    piece = text[first:last] if last >= 0 else text[first : last + 1 or None]
    if len(piece) == 1:
        return ord(piece)
    check_slice_fits_stack(len(piece))
    return tuple(piece.encode("latin-1"))


@builtin
def char(*codes: Value) -> str:
    if len(codes) == 1:
        code = codes[0]
        if type(code) is int and 0 <= code <= 255:
            return chr(code)
    try:
        # `bytes` accepts only integers in range, which is quicker than checking.
        return bytes(codes).decode("latin-1")  # type: ignore[arg-type]
    except (TypeError, ValueError):
        pass
    checked = bytearray()
    for position, value in enumerate(codes, 1):
        code = as_c_int(check_integer(value, position))
        if not 0 <= code <= 255:
            raise argument_error(position, "value out of range")
        checked.append(code)
    return checked.decode("latin-1")


@builtin
def lower(text: Value = MISSING, *_: Value) -> str:
    if type(text) is not str:
        text = check_string(text, 1)
    if text.isascii():
        return text.lower()
    return text.encode("latin-1").lower().decode("latin-1")


@builtin
def upper(text: Value = MISSING, *_: Value) -> str:
    if type(text) is not str:
        text = check_string(text, 1)
    if text.isascii():
        return text.upper()
    return text.encode("latin-1").upper().decode("latin-1")


@builtin
def reverse(text: Value = MISSING, *_: Value) -> str:
    return (text if type(text) is str else check_string(text, 1))[::-1]


@builtin
def rep(
    text: Value = MISSING, count: Value = MISSING, separator: Value = None, *_: Value
) -> str:
    if type(text) is not str:
        text = check_string(text, 1)
    if type(count) is not int:
        count = check_integer(count, 2)
    if separator is not None and not current_state().version.has_rep_separator:
        separator = None
    unit = text if separator is None else text + check_string(separator, 3)
    if len(unit) * count > MAX_SIZE:
        if len(unit) * count > current_state().version.max_string_size:
            raise library_error("resulting string too large")
        check_allocation(len(unit) * count)
    if separator is None or count <= 0:
        return text * count
    return unit * (count - 1) + text
