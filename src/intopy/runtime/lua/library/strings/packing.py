"""`string.pack`, `string.packsize` and `string.unpack`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, assert_never

from intopy.runtime.integers import MAX_INTEGER
from intopy.runtime.lua.core.bounded_cache import recall
from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Value, wrap
from intopy.runtime.lua.library.strings.basics import (
    MAX_SIZE,
    check_allocation,
    start_offset,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
    check_number,
    check_string,
)

if TYPE_CHECKING:
    from struct import Struct

    from intopy.runtime.lua.library.strings.pack_layouts import Field

__all__ = ["pack", "packsize", "unpack"]


_DIGITS_TO_ZEROS: Final = str.maketrans("123456789", "0" * 9)
_layouts: Final[dict[str, tuple[list[Field], Struct | None]]] = {}


def _layout(value: Value) -> tuple[list[Field], Struct | None]:
    text = check_string(value, 1)
    # Versions differ in how many digits they read, so those can't share a parse.
    if text not in _layouts and "0" * 10 in text.translate(_DIGITS_TO_ZEROS):
        return _parse(text)
    return recall(_layouts, text, _parse)


def _parse(text: str) -> tuple[list[Field], Struct | None]:
    from intopy.runtime.lua.library.strings.pack_layouts import as_struct, parse_layout

    fields = parse_layout(text)
    return fields, as_struct(fields)


def _format_error(field: Field) -> LuaError:
    if field.kind == "error":
        return library_error(field.message)
    return argument_error(1, field.message)


@builtin
def pack(layout: Value = MISSING, *values: Value) -> str:
    fields, native = type(layout) is str and _layouts.get(layout) or _layout(layout)
    if native is not None:
        try:
            return native.pack(*values).decode("latin-1")
        except Exception:  # whatever `struct` rejects is converted or reported below
            pass
    packed = bytearray()
    position = 1
    for field in fields:
        packed += bytes(-len(packed) % field.alignment)
        if field.size > MAX_SIZE and field.size + len(packed) > MAX_INTEGER:
            raise argument_error(position, "result too long")
        position += field.kind != "padding"
        value = values[position - 2] if 2 <= position < len(values) + 2 else None
        packed += _pack_field(field, value, position)
    return packed.decode("latin-1")


def _pack_field(field: Field, value: Value, position: int) -> bytes:
    size = field.size
    match field.kind:
        case "signed":
            integer = check_integer(value, position)
            if (~integer if integer < 0 else integer).bit_length() >= 8 * size:
                raise argument_error(position, "integer overflow")
            return integer.to_bytes(size, field.order, signed=True)
        case "unsigned":
            integer = check_integer(value, position) % 2**64
            if integer >> 8 * size:
                raise argument_error(position, "unsigned overflow")
            return integer.to_bytes(size, field.order)
        case "float":
            return field.pack_float(float(check_number(value, position)))
        case "fixed":
            data = check_string(value, position).encode("latin-1")
            if len(data) > size:
                raise argument_error(position, "string longer than given size")
            check_allocation(size)
            return data.ljust(size, b"\0")
        case "counted":
            data = check_string(value, position).encode("latin-1")
            if len(data) >> 8 * size:
                reason = "string length does not fit in given size"
                raise argument_error(position, reason)
            return len(data).to_bytes(size, field.order) + data
        case "terminated":
            data = check_string(value, position).encode("latin-1")
            if 0 in data:
                raise argument_error(position, "string contains zeros")
            return data + b"\0"
        case "padding":
            return bytes(size)
        case "error" | "bad argument":
            raise _format_error(field)
        case _:
            assert_never(field.kind)


@builtin
def packsize(layout: Value = MISSING, *_: Value) -> int:
    total = 0
    for field in _layout(layout)[0]:
        if field.message:
            raise _format_error(field)
        if field.kind in ("counted", "terminated"):
            raise argument_error(1, "variable-length format")
        total += -total % field.alignment + field.size
        if total > current_state().version.max_string_size:
            raise argument_error(1, "format result too large")
    return total


@builtin
def unpack(
    layout: Value = MISSING, data: Value = MISSING, start: Value = None, *_: Value
) -> int | tuple[int | float | str, ...]:
    fields, native = type(layout) is str and _layouts.get(layout) or _layout(layout)
    if type(data) is not str:
        data = check_string(data, 2)
    if type(start) is int and 0 < start <= len(data):
        offset = start - 1
    else:
        offset = 0 if start is None else _unpacking_offset(start, len(data))
    if native is not None and (end := offset + native.size) <= len(data):
        return native.unpack(data[offset:end].encode("latin-1")) + (end + 1,)

    values: list[int | float | str] = []
    for field in fields:
        offset += -offset % field.alignment
        piece = _piece(data, offset, field.size)
        offset += field.size
        match field.kind:
            case "signed" | "unsigned":
                values.append(_unpack_integer(field, piece))
            case "float":
                values.append(field.unpack_float(piece.encode("latin-1")))
            case "fixed":
                values.append(piece)
            case "counted":
                length = _unpack_integer(field, piece) % 2**64
                values.append(_piece(data, offset, length))
                offset += length
            case "terminated":
                end = data.find("\0", offset)
                if end < 0 and not current_state().version.clamps_unpacking:
                    end = len(data)  # C's own terminator ends it.
                elif end < 0:
                    raise argument_error(2, "unfinished string for format 'z'")
                values.append(data[offset:end])
                offset = end + 1
            case "padding":
                pass
            case "error" | "bad argument":
                raise _format_error(field)
            case _:
                assert_never(field.kind)
    return (*values, offset + 1) if values else offset + 1


def _unpacking_offset(start: Value, size: int) -> int:
    position = check_integer(start, 3)
    is_before = position == 0 or position < -size
    if (
        position > size + 1
        or is_before
        and not current_state().version.clamps_unpacking
    ):
        raise argument_error(3, "initial position out of string")
    return start_offset(position, 3, size)


def _piece(data: str, offset: int, size: int) -> str:
    if offset + size > len(data):
        raise argument_error(2, "data string too short")
    return data[offset : offset + size]


def _unpack_integer(field: Field, piece: str) -> int:
    is_signed = field.kind == "signed"
    integer = int.from_bytes(piece.encode("latin-1"), field.order, signed=is_signed)
    wrapped = wrap(integer)
    if wrapped != integer and (is_signed or integer >> 64):
        raise library_error(f"{field.size}-byte integer does not fit into Lua Integer")
    return wrapped
