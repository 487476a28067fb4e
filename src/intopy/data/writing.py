"""Python's values as the text of a Lua file."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Final

from intopy.data.errors import Unrepresentable, format_key, is_name
from intopy.languages.lua.syntax.batches import ITEM_BATCH
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.interop.proxies import LuaTable

# Lua has about 250 registers. Each open table takes one, and so do its key and up to
# 50 items before it. So 120 levels always fit, if their items are given keys.
DEEPEST: Final = 120
_SPARE_REGISTERS: Final = 6
_WIDTH: Final = 88
_INDENT: Final = "  "
_SPECIAL_IN_TEXT: Final = re.compile(r'["\\\x00-\x1f\x7f]')
_SPECIAL_IN_BYTES: Final = re.compile(r'["\\\x00-\x1f\x7f-\xff]')
# Every version of Lua reads these.
_ESCAPES: Final = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_NOT_FINITE: Final = {"inf": "1/0", "-inf": "-1/0", "nan": "0/0"}
_TABLES: Final = (list, tuple, Mapping)


class _OutOfRegisters(Exception):
    pass


def write(
    value: object, as_globals: bool, drop_none: bool, encoding: str, version: Version
) -> str:
    try:
        try:
            return _Writer(drop_none, encoding, version, False).file(value, as_globals)
        except _OutOfRegisters:
            return _Writer(drop_none, encoding, version, True).file(value, as_globals)
    except Unrepresentable as error:
        raise error.public() from None


class _Writer:
    def __init__(
        self, drop_none: bool, encoding: str, version: Version, numbers_items: bool
    ) -> None:
        self._version = version
        self._drop_none = drop_none
        self._encoding = codecs.lookup(encoding).name
        self._numbers_items = numbers_items
        self._pieces: list[str] = []
        # The tables that are being written, by identity.
        self._open: set[int] = set()

    def file(self, value: object, as_globals: bool) -> str:
        if not as_globals:
            self._pieces.append("return ")
            self._value(value, 0)
            return "".join(self._pieces) + "\n"
        if not isinstance(value, Mapping):
            raise Unrepresentable("only a dict's keys can be written as globals")
        for label, key, item in self._labelled(value.items()):
            if label.startswith("[") or label == "_ENV = ":
                problem = "a global needs a Lua name; write a file that returns a table"
                raise Unrepresentable(problem, [key])
            self._pieces.append(label)
            self._field(key, item, 2)
            self._pieces.append("\n")
        # An empty file is taken for a failed save.
        return "".join(self._pieces) or "-- No globals.\n"

    def _value(self, value: object, registers: int) -> None:
        if not isinstance(value, _TABLES):
            self._pieces.append(self._scalar(value))
            return
        # Each read of a Lua table gives a new view of it.
        identity = id(value.__value__ if type(value) is LuaTable else value)
        if identity in self._open:
            raise Unrepresentable("the value holds itself; break the cycle")
        if len(self._open) == DEEPEST:
            raise Unrepresentable(
                f"tables are nested more than {DEEPEST} deep, which Lua may not read;"
                " flatten them"
            )
        self._open.add(identity)
        if isinstance(value, Mapping):
            self._keyed(value.items(), registers)
        elif self._numbers_items:
            self._keyed(enumerate(value, 1), registers)
        else:
            self._listed(value, registers)
        self._open.remove(identity)

    def _field(self, key: object, item: object, registers: int) -> None:
        if registers > self._version.max_registers - _SPARE_REGISTERS:
            raise _OutOfRegisters
        try:
            if item is None and not self._drop_none:
                raise Unrepresentable(
                    "a Lua table can't hold nil; give another value, or leave it out"
                    " with drop_none=True (--drop-null)"
                )
            self._value(item, registers)
        except Unrepresentable as error:
            raise error.under(key) from None

    def _keyed(self, pairs: Iterable[tuple[object, object]], registers: int) -> None:
        pieces = self._pieces
        margin = "\n" + _INDENT * len(self._open)
        opening = "{"
        for label, key, item in self._labelled(pairs):
            pieces.append(f"{opening}{margin}{label}")
            self._field(key, item, registers + 2)
            opening = ","
        pieces.append("{}" if opening == "{" else f",{margin.removesuffix(_INDENT)}}}")

    def _listed(self, items: list[object] | tuple[object, ...], registers: int) -> None:
        """Scalars fill each line, and a table has lines of its own."""
        pieces = self._pieces
        margin = "\n" + _INDENT * len(self._open)
        first = len(pieces)
        room = lines = 0
        for index, item in enumerate(items):
            pieces.append(", ")
            gap = len(pieces) - 1
            self._field(index + 1, item, registers + 1 + index % ITEM_BATCH)
            width = _WIDTH if isinstance(item, _TABLES) else len(pieces[-1]) + 2
            if width > room:
                pieces[gap] = "," + margin
                room = _WIDTH - len(margin) + 2
                lines += 1 + (width == _WIDTH)
            room -= width
        if not items:
            pieces.append("{}")
        elif lines == 1:
            pieces[first] = "{ "
            pieces.append(" }")
        else:
            pieces[first] = "{" + margin
            pieces.append(f",{margin.removesuffix(_INDENT)}}}")

    def _labelled(
        self, pairs: Iterable[tuple[object, object]]
    ) -> Iterable[tuple[str, object, object]]:
        """Each pair, after the text that stands before its value."""
        strings: set[bytes] = set()
        for key, item in pairs:
            if item is None and self._drop_none:
                continue
            if not isinstance(key, str | bytes | int | float) or key != key:
                raise Unrepresentable(
                    f"a Lua table can't have the key {key!r:.60}; use a string or a"
                    " number"
                )
            try:
                text = self._scalar(key)
            except Unrepresentable as error:
                raise Unrepresentable(f"in the key, {error.problem}", [key]) from None
            if isinstance(key, str | bytes):
                data = self._encoded(key)
                if data in strings:
                    problem = f"two keys are both {format_key(key)} in Lua; remove one"
                    raise Unrepresentable(problem)
                strings.add(data)
                if is_name(text[1:-1]):
                    yield f"{text[1:-1]} = ", key, item
                    continue
            yield f"[{text}] = ", key, item

    def _scalar(self, value: object) -> str:
        if isinstance(value, str | bytes | bytearray):
            data = self._encoded(value)
            if isinstance(value, str) and self._encoding == "utf-8":
                return f'"{_SPECIAL_IN_TEXT.sub(_escape, data.decode())}"'
            return f'"{_SPECIAL_IN_BYTES.sub(_escape, data.decode("latin-1"))}"'
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, int):
            if not self._version.has_integers:
                if abs(value) < 2**1023 and float(value) == value:
                    return int.__repr__(value)
                raise Unrepresentable(
                    f"{self._version.title} would round the integer to a double; make"
                    " it a string or a float"
                )
            if MIN_INTEGER < value <= MAX_INTEGER:
                return int.__repr__(value)
            if value == MIN_INTEGER:
                # Its decimal numeral would be a float.
                return "0x8000000000000000"
            raise Unrepresentable(
                "the integer needs more than Lua's 64 bits; make it a string or a float"
            )
        if isinstance(value, float):
            text = float.__repr__(value)
            return text if isfinite(value) else _NOT_FINITE[text]
        if value is None:
            return "nil"
        raise Unrepresentable(
            f"Lua has no data of the type {type(value).__name__}; convert it to a dict,"
            " a list, a string or a number"
        )

    def _encoded(self, value: str | bytes | bytearray) -> bytes:
        if not isinstance(value, str):
            return bytes(value)
        try:
            return str.encode(value, self._encoding)
        except UnicodeEncodeError as error:
            raise Unrepresentable(
                f"{self._encoding} can't encode {value[error.start]!a}; name another"
                " encoding, or give bytes"
            ) from None


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\{ord(match[0]):03}"
