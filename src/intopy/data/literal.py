"""Reads a file of literals straight into Python's values, without compiling it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from math import inf, nan
from typing import Final, TypeAlias

from intopy.data.conversion import (
    Entries,
    decoded,
    decoded_key,
    list_or_dict,
    whole_as_integer,
)
from intopy.data.errors import (
    BARE_NUMBERS,
    MAXIMUM_DEPTH,
    Unrepresentable,
    is_name,
    undefined,
)
from intopy.languages.lua.syntax import lexer
from intopy.languages.lua.syntax.batches import ITEM_BATCH
from intopy.languages.lua.syntax.strings import (
    BadEscape,
    is_finished,
    nested_opening,
    string_value,
)
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER, wrap
from intopy.runtime.lua.core.values import boolean, exact_integer
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.runtime.typed_lua.public_errors import LuaDataError

Span: TypeAlias = tuple[int, int]
# A table around the one being read: its items, its entries, whether those need
# `_merged`, and the inner table's key and opening brace.
_OpenTable: TypeAlias = tuple[list[object], Entries, bool, object, re.Match[bytes]]

_CACHED_KEYS: Final = 4096
# With longer strings, references could make a result far larger than its file.
_LONGEST_REFERENT: Final = 256
# The last few aren't literals, but serialisers write them for lack of any.
_CONSTANTS: Final[dict[bytes, object]] = {
    b"true": True,
    b"false": False,
    b"nil": None,
    b"1/0": inf,
    b"-1/0": -inf,
    b"0/0": nan,
    b"(0/0)": nan,
    b"math.huge": inf,
    b"-math.huge": -inf,
    b"math.maxinteger": MAX_INTEGER,
    b"math.mininteger": MIN_INTEGER,
}


def _compile(pattern: str) -> re.Pattern[bytes]:
    """`SCALAR`, `NAME` and `~`, for spaces and comments, follow the lexer's rules.

    A `REFERENCE` is such as `Sword`, `Items.Sword` or `-inf`.
    """
    long = f"{lexer.LONG_OPENING} .*? {lexer.LONG_CLOSING}"
    constants = "|".join(re.escape(each.decode()) for each in _CONSTANTS)
    scalar = rf"""(?> (?:{constants})(?![\w.])
        | {lexer.SHORT_STRING} | {long} | -?(?:{lexer.NUMERAL}) )"""
    comment = rf"-- (?: {long} | (?!\[=*\[) {lexer.REST_OF_LINE} )"
    gap = f"(?> {lexer.SPACE} (?: {comment} {lexer.SPACE} )* )"
    pattern = pattern.replace("REFERENCE", r"(?> -? NAME (?: \. NAME )* )")
    pattern = pattern.replace("SCALAR", scalar).replace("~", gap)
    pattern = pattern.replace("NAME", f"(?>{lexer.NAME})")
    # Each use of long brackets names its group twice, and needs a name of its own.
    uses = count()
    pattern = re.sub("level", lambda _: f"level{next(uses) // 2}", pattern)
    return re.compile(pattern.encode(), re.VERBOSE | re.DOTALL)


# The commonest scalars have groups of their own, for Python to convert in one call.
# The last choice is empty, so that a search never skips what it can't read.
_FIELD: Final = _compile(r"""
    ~ (?: (?P<closing> \} ) (?P<parted> ~ (?: [,;] | (?=\}) ) )?
        | (?P<run> (?> -?[0-9]{1,18} , [ \t\r\n]* ){2,1000} )
        | (?: (?P<key> NAME | \[ (?![\[=]) ~ (?: SCALAR | REFERENCE ) ~ \] ) ~ = ~ )?
          (?: (?P<opening> \{ )
            | (?: " (?P<text> (?>[^"\\\n\r]*) ) "
                | (?P<integer> -?(?>[0-9]{1,18}) )
                | (?P<decimal> -?(?>[0-9]+\.[0-9]+) )
                | (?P<scalar> SCALAR | REFERENCE )
              ) (?: , | ~ (?: [,;] | (?=\}) ) )
          )
      )
    |""")
_KEY, _TEXT, _INTEGER, _DECIMAL, _SCALAR, _OPENING, _CLOSING, _PARTED, _RUN = map(
    _FIELD.groupindex.__getitem__,
    "key text integer decimal scalar opening closing parted run".split(),  # noqa: SIM905
)
_BRACKETED: Final = _compile(r"\[ ~ (?: (?P<scalar> SCALAR ) | (?P<name> REFERENCE ) )")
_STATEMENT: Final = _compile(r"""
    (?> ~ (?: ; ~ )* )
    (?: (?P<end> \Z )
      | (?P<return> return ) \b ~ (?: (?P<variable> NAME ) (?= ~ (?: ; ~ )? \Z ) )?
      | (?: (?P<local> local ) \b ~ )? (?P<name> NAME ) ~ = ~
    )""")
_VALUE: Final = _compile(r"""
    (?P<opening> \{ ) | SCALAR
    | REFERENCE (?= ~ (?: ; | \Z | (?! (?:and|or)\b ) NAME ) )
    """)
_REFERENCE: Final = _compile("REFERENCE")
_END: Final = _compile(r"~ (?: ; ~ )? \Z")
_MATH_CONSTANT: Final = re.compile(
    b"|".join(re.escape(each) for each in _CONSTANTS if each.startswith(b"math."))
)
_PREAMBLE: Final = re.compile(rb"(?:\xef\xbb\xbf)?(?:#[^\n]*)?")


class NotLiteral(Exception):
    """From `offset`, the file is not literal. `parsed` spans the fields read so far."""

    offset: int
    parsed: list[Span]


def read_literals(
    content: bytes,
    name: str,
    encoding: str | None,
    names: Mapping[str, object],
    version: Version,
) -> object:
    """Raises `NotLiteral` or `LuaDataError`."""
    try:
        return LiteralReader(content, name, encoding, names, version).read()
    except LuaDataError:
        # If the file goes on to compute, these bytes may be no part of its result.
        with suppress(LuaDataError):
            LiteralReader(content, name, None, names, version).read()
        raise


class LiteralReader:
    def __init__(
        self,
        content: bytes,
        name: str,
        encoding: str | None,
        names: Mapping[str, object],
        version: Version = DEFAULT_VERSION,
    ) -> None:
        self._version = version
        self._content = content
        self._name = name
        self._encoding = encoding
        self._names = {**BARE_NUMBERS, **names}
        self._globals: Entries = {}
        self._locals: Entries = {}
        self._keys: dict[bytes, object] = {}
        self._settled: list[Span] = []
        self._offset = 0

    def read(self) -> object:
        """Raises `NotLiteral` or `LuaDataError`."""
        try:
            return self._statements()
        except NotLiteral as stop:
            stop.offset, stop.parsed = self._offset, self._settled
            raise
        except Unrepresentable as error:
            raise error.public(place(self._content, self._name, self._offset)) from None

    def _statements(self) -> object:
        content = self._content
        assigned, declared = self._globals, self._locals
        if "math" in self._names and _MATH_CONSTANT.search(content):
            raise NotLiteral
        preamble = _PREAMBLE.match(content)
        self._offset = preamble.end() if preamble else 0
        while found := _STATEMENT.match(content, self._offset):
            if found["end"] is not None:
                return {
                    name: item for name, item in assigned.items() if item is not None
                }
            if found["variable"] and found["variable"] not in _CONSTANTS:
                name = self._key(found["variable"])
                if name in declared or name in assigned:
                    return declared[name] if name in declared else assigned[name]
            if found["return"]:
                self._offset = (
                    found.start("variable") if found["variable"] else found.end()
                )
                value = self._value()
                if not _END.match(content, self._offset):
                    break
                return value
            if found["name"] == b"_ENV":
                break
            if found["name"] == b"math" and _MATH_CONSTANT.search(content, found.end()):
                break
            name = self._key(found["name"])
            self._offset = found.end()
            is_local = found["local"] or name in declared
            try:
                value = self._value()
            except Unrepresentable as error:
                if is_local and self._offset == found.end():
                    # A local's scalar may be only tested, and never stored.
                    break
                raise error.under(name) from None
            (declared if is_local else assigned)[name] = value
        raise NotLiteral

    def _value(self) -> object:
        found = _VALUE.match(self._content, self._offset)
        if found is None:
            raise NotLiteral
        if found["opening"]:
            return self._table(found.end())
        value = self._scalar(found[0])
        self._offset = found.end()
        return value

    def _table(self, start: int) -> object:
        encoding, known_key = self._encoding, self._keys.get
        has_integers = self._version.has_integers
        integer: Callable[[bytes], float] = int if has_integers else _double
        decimal: Callable[[bytes], float] = float if has_integers else _double
        outer: list[_OpenTable] = []
        items: list[object] = []
        entries: Entries = {}
        is_irregular = False
        key: object = None
        value: object
        try:
            for field in _FIELD.finditer(self._content, start):
                token = field[_KEY]
                if token is None:
                    key = None
                elif (key := known_key(token)) is None:
                    key = self._key(token)
                if (piece := field[_TEXT]) is not None:
                    try:
                        value = piece.decode(encoding) if encoding else piece
                    except UnicodeDecodeError:
                        value = decoded(piece, encoding)
                elif piece := field[_INTEGER]:
                    value = integer(piece)
                elif field[_OPENING]:
                    if len(outer) + 1 == MAXIMUM_DEPTH:
                        raise NotLiteral
                    outer.append((items, entries, is_irregular, key, field))
                    items, entries, is_irregular = [], {}, False
                    continue
                elif field[_CLOSING]:
                    if is_irregular or (items and entries):
                        value = _merged(items, entries)
                    else:
                        value = items or entries
                    if not outer:
                        self._settled.append((start, field.start(_CLOSING)))
                        self._offset = field.end(_CLOSING)
                        return value
                    if field[_PARTED] is None:
                        raise NotLiteral
                    items, entries, is_irregular, key, _ = outer.pop()
                elif piece := field[_DECIMAL]:
                    value = decimal(piece)
                elif piece := field[_SCALAR]:
                    value = self._scalar(piece)
                    is_irregular |= value is None
                elif piece := field[_RUN]:
                    items += map(integer, piece.split(b",")[:-1])
                    continue
                else:
                    raise NotLiteral
                if key is None:
                    items.append(value)
                elif type(key) is str:
                    entries[key] = value
                else:
                    is_irregular = True
                    if (
                        type(key) is int
                        and 0 < key <= len(items) // ITEM_BATCH * ITEM_BATCH
                    ):
                        items[key - 1] = value
                    else:
                        entries[key] = value
        except NotLiteral:
            starts = [start, *(each[-1].end() for each in outer)]
            ends = [*(each[-1].start() for each in outer), field.start()]
            self._settled += zip(starts, ends, strict=True)
            self._offset = field.start()
            raise
        except Unrepresentable as error:
            path = [len(it[0]) + 1 if it[3] is None else it[3] for it in outer]
            if field[_CLOSING]:
                self._offset = (outer[-1][-1].end() if outer else start) - 1
            elif error.keys:
                self._offset = field.start(_KEY)
            else:
                self._offset = max(field.start(_TEXT) - 1, field.start(_SCALAR))
                path.append(len(items) + 1 if key is None else key)
            error.keys[:0] = path
            raise
        raise AssertionError("the last match is always empty")

    def _key(self, token: bytes) -> object:
        key: object
        if bracketed := _BRACKETED.match(token):
            if bracketed["name"]:
                try:
                    # Not cached, as a variable may change.
                    return self._as_key(self._referent(bracketed["name"]))
                except Unrepresentable as error:
                    raise error.under(bracketed["name"].decode()) from None
            key = _literal(bracketed["scalar"], self._version)
        elif is_name(token.decode()):
            key = token
        else:
            raise NotLiteral
        if len(self._keys) == _CACHED_KEYS:
            self._keys.clear()
        key = self._keys[token] = self._as_key(key)
        return key

    def _as_key(self, key: object) -> object:
        if isinstance(key, bytes):
            return decoded_key(key, self._encoding)
        if key is None or key != key:
            raise NotLiteral
        if isinstance(key, bool):
            return boolean(key)
        if isinstance(key, float) and (integer := exact_integer(key)) is not None:
            return integer
        return key

    def _scalar(self, token: bytes) -> object:
        if token in _CONSTANTS and self._version.has_integers:
            return _CONSTANTS[token]
        is_reference = token not in _CONSTANTS and _REFERENCE.match(token)
        value = (
            self._referent(token) if is_reference else _literal(token, self._version)
        )
        return decoded(value, self._encoding) if type(value) is bytes else value

    def _referent(self, token: bytes) -> object:
        """A variable's scalar. A file that shares tables must be run, under limits."""
        variable, *fields = token.removeprefix(b"-").split(b".")
        key = self._key(variable)
        scope = self._locals if key in self._locals else self._globals
        if key not in scope:
            value = self._given([name.decode() for name in (variable, *fields)])
        else:
            value = scope[key]
            is_long = isinstance(value, str | bytes) and len(value) > _LONGEST_REFERENT
            if fields or is_long or isinstance(value, list | dict):
                raise NotLiteral
        if not token.startswith(b"-"):
            return value
        if type(value) is float:
            return -value
        if type(value) is int:
            return wrap(-value)
        raise NotLiteral

    def _given(self, path: list[str]) -> object:
        if path[0] not in self._names:
            from intopy.runtime.lua.sandbox.safe_library import SAFE_GLOBALS

            if len(path) > 1 or path[0] in SAFE_GLOBALS or path[0] == "_ENV":
                raise NotLiteral
            raise Unrepresentable(undefined(path[0]))
        value: object = self._names
        for reached, name in enumerate(path, 1):
            if not isinstance(value, Mapping):
                raise NotLiteral
            if name not in value:
                raise Unrepresentable(undefined(".".join(path[:reached])))
            value = value[name]
        if type(value) is str:
            with suppress(UnicodeEncodeError):
                return value.encode(self._encoding or "utf-8", "surrogateescape")
        if type(value) in (int, float) and not self._version.has_integers:
            assert isinstance(value, int | float)
            if MIN_INTEGER <= value <= MAX_INTEGER:
                return whole_as_integer(float(value))
        if value is None or type(value) in (bool, float, bytes):
            return value
        if type(value) is int and MIN_INTEGER <= value <= MAX_INTEGER:
            return value
        raise NotLiteral


def _double(numeral: bytes) -> float:
    return whole_as_integer(float(numeral))


def _literal(token: bytes, version: Version) -> object:
    if token in _CONSTANTS:
        if type(_CONSTANTS[token]) is int and not version.has_integers:
            raise NotLiteral
        return _CONSTANTS[token]
    text = token.decode("latin-1")
    if text[0] in "\"'[":
        is_nested = version.refuses_nested_brackets and nested_opening(text) >= 0
        if is_nested or not is_finished(text):
            raise NotLiteral
        try:
            return string_value(text, version).encode("latin-1")
        except BadEscape:
            raise NotLiteral from None
    # The sign is an operator, so it can't keep a numeral within the integers.
    number = version.parse_number(text.removeprefix("-"))
    if number is None:
        raise NotLiteral
    if not version.has_integers:
        return whole_as_integer(float(-number if text[0] == "-" else number))
    if text[0] != "-":
        return number
    return wrap(-number) if isinstance(number, int) else -number


def _merged(items: list[object], entries: Entries) -> object:
    merged: Entries = dict(enumerate(items, 1))
    for key, value in entries.items():
        merged.setdefault(key, value)
    if None in merged.values():
        merged = {key: value for key, value in merged.items() if value is not None}
    return list_or_dict(merged)


def source_offset(content: bytes, offset: int) -> int:
    """Where an offset lies once `lua_source` has dropped the file's preamble."""
    preamble = _PREAMBLE.match(content)
    return max(offset - (preamble.end() if preamble else 0), 0)


def place(content: bytes, name: str, offset: int) -> str:
    source = lexer.lua_source(name, content[:offset])
    return "{}:{}:{}".format(name, *source.position(source_offset(content, offset)))
