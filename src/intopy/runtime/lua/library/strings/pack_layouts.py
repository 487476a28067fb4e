"""Reading the formats of `string.pack`, and the floats that they hold."""

from __future__ import annotations

import math
import sys
from struct import Struct
from typing import Final, Literal, NamedTuple, TypeAlias

from intopy.runtime.lua.core.state import current_state

Kind: TypeAlias = Literal[
    "signed",
    "unsigned",
    "float",
    "fixed",
    "counted",
    "terminated",
    "padding",
    "error",
    "bad argument",
]
Order: TypeAlias = Literal["little", "big"]

_MAX_INTEGER_SIZE: Final = 16
_NATIVE_ALIGNMENT: Final = 8
_ORDERS: Final[dict[str, Order]] = {"<": "little", ">": "big", "=": sys.byteorder}
_OPTIONS: Final[dict[str, tuple[Kind, int]]] = {
    "b": ("signed", 1),
    "B": ("unsigned", 1),
    "h": ("signed", 2),
    "H": ("unsigned", 2),
    "i": ("signed", 4),
    "I": ("unsigned", 4),
    "l": ("signed", 8),
    "L": ("unsigned", 8),
    "j": ("signed", 8),
    "J": ("unsigned", 8),
    "T": ("unsigned", 8),
    "f": ("float", 4),
    "d": ("float", 8),
    "n": ("float", 8),
    "s": ("counted", 8),
    "z": ("terminated", 0),
    "x": ("padding", 1),
}
_STRUCT_CODES: Final[dict[tuple[Kind, int], str]] = {
    ("signed", 1): "b",
    ("unsigned", 1): "B",
    ("signed", 2): "h",
    ("unsigned", 2): "H",
    ("signed", 4): "i",
    ("unsigned", 4): "I",
    ("signed", 8): "q",
    ("unsigned", 8): "q",  # it wraps around
    ("float", 4): "f",
    ("float", 8): "d",
    ("padding", 1): "x",
}
_STRUCT_ORDERS: Final[dict[Order, str]] = {"little": "<", "big": ">"}
_FLOATS: Final = {
    (size, order): Struct(mark + _STRUCT_CODES["float", size])
    for order, mark in _STRUCT_ORDERS.items()
    for size in (4, 8)
}


class Field(NamedTuple):
    kind: Kind
    size: int = 0
    alignment: int = 1
    order: Order = "little"
    # For the last two kinds. Lua reports a bad format only on reaching the bad part.
    message: str = ""

    def pack_float(self, number: float) -> bytes:
        packer = _FLOATS[self.size, self.order]
        try:
            return packer.pack(number)
        except OverflowError:
            return packer.pack(math.copysign(math.inf, number))

    def unpack_float(self, data: bytes) -> float:
        number: float = _FLOATS[self.size, self.order].unpack(data)[0]
        return number


class _Malformed(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        self.field = Field(kind, message=message)


def parse_layout(text: str) -> list[Field]:
    reader = _Reader(text.partition("\0")[0])
    fields: list[Field] = []
    try:
        while reader.offset < len(reader.text):
            field = reader.field()
            if field is not None:
                fields.append(field)
    except _Malformed as malformed:
        fields.append(malformed.field)
    return fields


def as_struct(fields: list[Field]) -> Struct | None:
    """The same layout, if it is only unaligned numbers that `struct` knows."""
    codes = [_STRUCT_CODES.get((field.kind, field.size), "") for field in fields]
    orders = {field.order for field in fields}
    if not all(codes) or len(orders) != 1 or not "".join(codes).strip("x"):
        return None
    if any(field.alignment > 1 for field in fields):
        return None
    return Struct(_STRUCT_ORDERS[orders.pop()] + "".join(codes))


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0
        self.order: Order = sys.byteorder
        self.max_alignment = 1

    def field(self) -> Field | None:
        if self.text[self.offset] == "X":
            self.offset += 1
            model = self.option() if self.offset < len(self.text) else None
            if model is None or model[0] == "fixed" or not model[1]:
                raise _Malformed("bad argument", "invalid next option for option 'X'")
            return Field("padding", 0, self.alignment(model[1]))
        option = self.option()
        if option is None:
            return None
        kind, size = option
        alignment = 1 if kind == "fixed" else self.alignment(size)
        return Field(kind, size, alignment, self.order)

    def alignment(self, size: int) -> int:
        alignment = min(size, self.max_alignment) or 1
        if alignment.bit_count() > 1:
            raise _Malformed("bad argument", "format asks for alignment not power of 2")
        return alignment

    def option(self) -> tuple[Kind, int] | None:
        """The next kind and size, or None for an option that takes no room."""
        letter = self.text[self.offset]
        self.offset += 1
        if letter in _OPTIONS:
            kind, size = _OPTIONS[letter]
            return kind, self.integer_size(size) if letter in "iIs" else size
        if letter == "c":
            length = self.number()
            if length is None:
                raise _Malformed("error", "missing size for format option 'c'")
            return "fixed", length
        if letter in _ORDERS:
            self.order = _ORDERS[letter]
        elif letter == "!":
            self.max_alignment = self.integer_size(_NATIVE_ALIGNMENT)
        elif letter not in " X":
            raise _Malformed("error", f"invalid format option '{letter}'")
        return None

    def number(self) -> int | None:
        start, number = self.offset, 0
        while (
            "0" <= (digit := self.text[self.offset : self.offset + 1]) <= "9"
            and number * 10 + 9 <= current_state().version.max_string_size
        ):
            number = number * 10 + int(digit)
            self.offset += 1
        return number if self.offset > start else None

    def integer_size(self, default: int) -> int:
        size = self.number()
        if size is None:
            return default
        if not 0 < size <= _MAX_INTEGER_SIZE:
            size = (size + 2**31) % 2**32 - 2**31  # Lua shows it as a C `int`.
            limits = f"[1,{_MAX_INTEGER_SIZE}]"
            raise _Malformed("error", f"integral size ({size}) out of limits {limits}")
        return size
