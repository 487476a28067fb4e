"""The `utf8` library. Lax functions take sequences of up to six bytes."""

from __future__ import annotations

from codecs import utf_8_decode
from typing import Final

from intopy.runtime.lua.core.encoding import encode_code_point
from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin, makes_builtin
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import Function, Results, Value, truthy
from intopy.runtime.lua.core.wording import worded
from intopy.runtime.lua.library.strings.basics import check_slice_fits_stack
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
    check_string,
    to_integer,
)

__all__ = ["char", "codepoint", "codes"]

CHARACTER_PATTERN: Final = "[\0-\x7f\xc2-\xfd][\x80-\xbf]*"

_INVALID: Final = "invalid UTF-8 code"
_AT_CONTINUATION: Final = "initial position is a continuation byte"
# The least code that needs one continuation byte, two, and so on.
_THRESHOLDS: Final = (0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000)
_MAX_UNICODE: Final = 0x10_FFFF
# Decoding a block at a time keeps an early error from costing the whole string.
_BLOCK_SIZE: Final = 4096
# Under limits, the loops that go byte by byte take a step for this many.
_BYTES_PER_STEP: Final = 64
_FEW: Final = 8
_CONTINUATIONS: Final = bytes(range(0x80, 0xC0))


def _decode(text: str, offset: int, is_lax: bool) -> tuple[int, int]:
    """The code at an offset and the offset after it, or -1 for the code."""
    code = ord(text[offset])
    if code < 0x80:
        return code, offset + 1
    count = 7 - (code ^ 0xFF).bit_length()
    end = offset + count + 1
    if 0 < count <= 3:
        try:
            return ord(text[offset:end].encode("latin-1").decode()), end
        except UnicodeDecodeError:
            pass
    if not 0 < count <= len(_THRESHOLDS) or end > len(text):
        return -1, offset
    code &= 0x3F >> count
    for character in text[offset + 1 : end]:
        if not "\x80" <= character <= "\xbf":
            return -1, offset
        code = code << 6 | ord(character) & 0x3F
    if code < _THRESHOLDS[count - 1]:
        return -1, offset
    if code > _MAX_UNICODE or 0xD800 <= code <= 0xDFFF:
        has_lax = current_state().version.has_lax_utf8
        if not (is_lax if has_lax else code <= _MAX_UNICODE):
            return -1, offset
    return code, end


def _continues(text: str, offset: int) -> bool:
    return "\x80" <= text[offset : offset + 1] <= "\xbf"


def _position(value: Value, argument: int, default: int, text: str) -> int:
    position = default if value is None else check_integer(value, argument)
    return position if position >= 0 else max(len(text) + position + 1, 0)


def _is_encodable(code: int) -> bool:
    return any(code in codes for codes in current_state().version.code_points)


@builtin
def char(*codes: Value) -> str:
    pieces: list[str] = []
    for position, value in enumerate(codes, 1):
        code = value if type(value) is int else check_integer(value, position)
        if not 0 <= code <= _MAX_UNICODE and not _is_encodable(code):
            raise argument_error(position, "value out of range")
        pieces.append(chr(code) if code < 0x80 else encode_code_point(code))
    return "".join(pieces)


@builtin
def lua_len(
    text: Value = MISSING,
    first: Value = None,
    last: Value = None,
    lax: Value = None,
    *_: Value,
) -> int | tuple[None, int]:
    if type(text) is not str:
        text = check_string(text, 1)
    offset = 0 if first is None else _position(first, 2, 1, text) - 1
    stop = len(text) if last is None else _position(last, 3, -1, text)
    if not 0 <= offset <= len(text):
        raise argument_error(2, "initial position out of bounds")
    if stop > len(text):
        raise argument_error(3, "final position out of bounds")
    if text.isascii():
        return stop - offset if stop > offset else 0
    count = 0
    while offset < stop:
        block = text[offset : min(stop, offset + _BLOCK_SIZE)].encode("latin-1")
        try:
            run, used = utf_8_decode(block)
        except UnicodeDecodeError as error:
            run, used = utf_8_decode(block[: error.start])
        count += len(run)
        offset += used
        if not used:
            charge(1)
            code, offset = _decode(text, offset, truthy(lax))
            if code < 0:
                return None, offset + 1
            count += 1
    return count


@builtin
def codepoint(
    text: Value = MISSING,
    first: Value = None,
    last: Value = None,
    lax: Value = None,
    *_: Value,
) -> int | tuple[int, ...]:
    if type(text) is not str:
        text = check_string(text, 1)
    start = first if type(first) is int and first > 0 else _position(first, 2, 1, text)
    stop = start if last is None else _position(last, 3, start, text)
    if start < 1:
        raise argument_error(2, "out of bounds")
    if stop > len(text):
        raise argument_error(3, "out of bounds")
    offset = start - 1
    if start == stop and text[offset] < "\x80":
        return ord(text[offset])
    check_slice_fits_stack(stop - offset)
    is_lax = truthy(lax)
    found: list[int] = []
    while offset < stop:
        code, offset = _decode(text, offset, is_lax)
        if code < 0:
            raise library_error(_INVALID)
        found.append(code)
    return found[0] if len(found) == 1 else tuple(found)


@builtin
def lua_offset(
    text: Value = MISSING, count: Value = MISSING, start: Value = None, *_: Value
) -> int | None:
    return _find_offset(
        text if type(text) is str else check_string(text, 1), count, start
    )


def _find_offset(text: str, count: Value, start: Value) -> int | None:
    if type(count) is not int:
        count = check_integer(count, 2)
    size = len(text)
    offset = _position(start, 3, 1 if count >= 0 else size + 1, text) - 1
    if not 0 <= offset <= size:
        reason = worded(current_state().version, "position out of {}", "bounds")
        raise argument_error(3, reason)
    if not count:
        while offset and _continues(text, offset):
            offset -= 1
            if not offset % _BYTES_PER_STEP:
                charge(1)
        return offset + 1
    if _continues(text, offset):
        raise library_error(_AT_CONTINUATION)
    if count > 0:
        count -= 1
    if text.isascii():
        return offset + count + 1 if 0 <= offset + count <= size else None
    # Skips a block at a time: n bytes hold no more than n characters.
    while _FEW < count < size - offset:
        block = text[offset + 1 : offset + count].encode("latin-1")
        offset += len(block)
        charge(1)
        count -= len(block.translate(None, _CONTINUATIONS))
    step, boundary = (1, size) if count > 0 else (-1, 0)
    while count and offset != boundary:
        offset += step
        if not offset % _BYTES_PER_STEP:
            charge(1)
        if offset == boundary or not "\x80" <= text[offset] <= "\xbf":
            count -= step
    return None if count else offset + 1


@builtin
def offset_and_end(
    text: Value = MISSING, count: Value = MISSING, start: Value = None, *_: Value
) -> tuple[int, int] | None:
    """Lua 5.5's `offset`, which also gives where the character ends."""
    text = check_string(text, 1)
    first = _find_offset(text, count, start)
    if first is None:
        return None
    if _continues(text, first - 1):
        raise library_error(_AT_CONTINUATION)
    last = first
    while text[first - 1 : first] >= "\x80" and _continues(text, last):
        last += 1
        if not last % _BYTES_PER_STEP:
            charge(1)
    return first, last


@builtin
def codes(
    text: Value = MISSING, lax: Value = None, *_: Value
) -> tuple[Function, str, int]:
    text = check_string(text, 1)
    if _continues(text, 0):
        if current_state().version.has_lax_utf8:
            raise argument_error(1, _INVALID)
        return _refuse_code, text, 0
    return _next_lax_code if truthy(lax) else _next_code, text, 0


@builtin
def _refuse_code(*_: Value) -> Results:
    raise library_error(_INVALID)


@makes_builtin
def _code_stepper(is_lax: bool) -> Function:
    def next_code(text: Value = MISSING, previous: Value = None, *_: Value) -> Results:
        if type(text) is not str:
            text = check_string(text, 1)
        offset = previous if type(previous) is int else to_integer(previous) or 0
        size = len(text)
        while True:
            if offset >= size or offset < 0:
                return ()
            code = ord(text[offset])
            if code < 0x80 or code >= 0xC0:
                break
            offset += 1
            if not offset % _BYTES_PER_STEP:
                charge(1)
        end = offset + 1
        if code >= 0x80:
            code, end = _decode(text, offset, is_lax)
        if code < 0 or (end < size and ord(text[end]) >> 6 == 2):
            raise library_error(_INVALID)
        return offset + 1, code

    return next_code


_next_code: Final = _code_stepper(is_lax=False)
_next_lax_code: Final = _code_stepper(is_lax=True)
