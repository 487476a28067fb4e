"""Vectors and bytevectors."""

from __future__ import annotations

from intopy.runtime.scheme.text import piece
from intopy.runtime.scheme.traversal import Row, collect, discard
from intopy.runtime.scheme.values import (
    Nil,
    Pair,
    String,
    Value,
    Vector,
    as_bytevector,
    as_index,
    as_vector,
    elements,
    expected,
    span,
    to_list,
)


def is_vector(value: Value) -> bool:
    return type(value) is list


def make_vector(count: Value, fill: Value = None) -> Vector:
    return [fill] * as_index(count)


def vector(*items: Value) -> Vector:
    return list(items)


def vector_length(items: Value) -> int:
    return len(as_vector(items))


def vector_ref(items: Value, index: Value) -> Value:
    return as_vector(items)[as_index(index)]


def vector_set(items: Value, index: Value, value: Value) -> None:
    as_vector(items)[as_index(index)] = value


def vector_copy(items: Value, start: Value = 0, end: Value = None) -> Vector:
    return as_vector(items)[span(vector_length(items), start, end)]


def vector_to_list(items: Value, start: Value = 0, end: Value = None) -> Pair | Nil:
    return to_list(vector_copy(items, start, end))


def list_to_vector(items: Value) -> Vector:
    return elements(items)


def vector_copy_in_place(
    target: Value, at: Value, source: Value, start: Value = 0, end: Value = None
) -> None:
    part = vector_copy(source, start, end)
    as_vector(target)[span(vector_length(target), at, as_index(at) + len(part))] = part


def vector_append(*vectors: Value) -> Vector:
    return [item for each in vectors for item in as_vector(each)]


def vector_fill(items: Value, fill: Value, start: Value = 0, end: Value = None) -> None:
    part = span(vector_length(items), start, end)
    as_vector(items)[part] = [fill] * (part.stop - part.start)


def _rows(*vectors: Value) -> list[Row]:
    return list(zip(*map(as_vector, vectors), strict=False))


def vector_map(function: Value, first: Value, *more: Value) -> Value:
    return collect(function, _rows(first, *more), list)


def vector_for_each(function: Value, first: Value, *more: Value) -> None:
    collect(function, _rows(first, *more), discard)


def as_byte(value: Value) -> int:
    if type(value) is int and 0 <= value < 256:
        return value
    expected("a byte", value)


def is_bytevector(value: Value) -> bool:
    return type(value) is bytearray


def make_bytevector(count: Value, fill: Value = 0) -> bytearray:
    return bytearray([as_byte(fill)]) * as_index(count)


def bytevector(*items: Value) -> bytearray:
    return bytearray(map(as_byte, items))


def bytevector_length(data: Value) -> int:
    return len(as_bytevector(data))


def bytevector_u8_ref(data: Value, index: Value) -> int:
    return as_bytevector(data)[as_index(index)]


def bytevector_u8_set(data: Value, index: Value, byte: Value) -> None:
    as_bytevector(data)[as_index(index)] = as_byte(byte)


def bytevector_copy(data: Value, start: Value = 0, end: Value = None) -> bytearray:
    return as_bytevector(data)[span(bytevector_length(data), start, end)]


def bytevector_copy_in_place(
    target: Value, at: Value, source: Value, start: Value = 0, end: Value = None
) -> None:
    part, data = bytevector_copy(source, start, end), as_bytevector(target)
    data[span(len(data), at, as_index(at) + len(part))] = part


def bytevector_append(*pieces: Value) -> bytearray:
    return bytearray().join(map(as_bytevector, pieces))


def utf8_to_string(data: Value, start: Value = 0, end: Value = None) -> String:
    try:
        return String(bytevector_copy(data, start, end).decode())
    except UnicodeDecodeError:
        expected("valid UTF-8", data)


def string_to_utf8(text: Value, start: Value = 0, end: Value = None) -> bytearray:
    return bytearray(piece(text, start, end), "utf-8", "surrogateescape")
