"""The checks that `edited_code` inserts: they convert Python's values to Lua's.

A value with one meaning in Lua is converted. Any other is an error that gives the fix.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import partial
from types import FunctionType, MethodType
from typing import Final

from intopy.runtime.lua.core.errors import fault
from intopy.runtime.lua.core.stack import CHUNK_KEY
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    Coroutine,
    Function,
    NativeRecord,
    Results,
    Table,
    Userdata,
    Value,
    boolean,
    from_text,
    is_attribute,
    type_name,
)
from intopy.runtime.lua.tables.raw import raw_set
from intopy.runtime.lua.tables.traversal import raw_pairs
from intopy.runtime.typed_lua.doubles import rounded

# `inspect.CO_VARARGS`, which is slow to import.
_HAS_STAR: Final = 4
# What code relies on, by the annotation of a record's attribute.
_KINDS: Final = {"int": "integer", "float": "number", "str": "string"}


def lua_value(value: object) -> Value:
    if type(value) is int:
        if MIN_INTEGER <= value <= MAX_INTEGER:
            return value if current_state().version.has_integers else rounded(value)
        raise fault("a Python int past 64 bits is not a Lua value; use wrap or float")
    if type(value) is str:
        return value if value.isascii() else _lua_string(value)
    if value is None or type(value) is float or isinstance(value, Table):
        return value
    if isinstance(value, (Boolean, Userdata, Coroutine)):
        return value
    if type(value) is bool:
        return boolean(value)
    if callable(value):
        return value if _is_lua_function(value) else _lua_function(value)
    return _rare_value(value)


def _lua_string(text: str) -> str:
    # CPython stores a string beyond Latin-1 in two bytes or more a character, so its
    # size can spare a scan.
    if text.__sizeof__() < 2 * len(text):
        return text
    try:
        text.encode("latin-1")
    except UnicodeEncodeError:
        # Such a character may be text too, or a byte of a Lua string joined on.
        if any("\x80" <= each <= "\xff" for each in text):
            raise fault(
                "a Python str mixes bytes with text beyond Latin-1; give the text to"
                " encoded"
            ) from None
        try:
            return from_text(text)
        except UnicodeEncodeError:
            raise fault("a Python str with a lone surrogate has no UTF-8") from None
    return text


def _rare_value(value: object) -> Value:
    if isinstance(value, (bytes, bytearray)):
        return value.decode("latin-1")
    if isinstance(value, str):
        return _lua_string(str.__str__(value))
    if isinstance(value, int):
        return lua_value(int(value))
    if isinstance(value, float):
        return float(value)
    # A copy would lose each store that either language made afterwards.
    if isinstance(value, Mapping):
        remedy = "; make a table with keyed_table(*it.items())"
    else:
        is_listed = isinstance(value, (Sequence, Set))
        remedy = "; make a table with new_table(*it)" * is_listed
    kind = from_text(type(value).__name__)
    raise fault(f"a Python {kind} is not a Lua value{remedy}")


def _is_lua_function(function: object) -> bool:
    while isinstance(function, (MethodType, partial)):
        function = function.func if isinstance(function, partial) else function.__func__
    if type(function) is not FunctionType:
        return False
    if CHUNK_KEY in function.__globals__:
        return bool(function.__code__.co_flags & _HAS_STAR)
    return str(function.__globals__.get("__name__")).startswith("intopy.")


def _lua_function(function: Callable[..., object]) -> Function:
    return lambda *arguments: lua_results(function(*arguments))


def lua_results(results: object) -> Results:
    return lua_values(results) if isinstance(results, tuple) else lua_value(results)


def lua_values(values: Iterable[object]) -> tuple[Value, ...]:
    return tuple(map(lua_value, values))


def lua_rows(rows: Iterable[object]) -> tuple[Results, ...]:
    return tuple(map(lua_results, rows))


def lua_fields(fields: Mapping[str, object]) -> dict[Value, Value]:
    return {lua_value(key): lua_value(value) for key, value in fields.items()}


def as_proven(value: object, kind: str) -> Value:
    """Replaces `as_string` and its kin, whose type an edit may have made wrong."""
    return _of_kind(value, kind, f"as_{kind}", "remove the call")


def _of_kind(value: object, kind: str, subject: str, remedy: str) -> Value:
    checked, wanted = lua_value(value), kind.removeprefix("optional_")
    found = type_name(checked)
    is_integer = wanted == "integer" and type(checked) is int
    if found == wanted or is_integer or (checked is None and wanted != kind):
        return checked
    raise fault(f"{subject} got a {found} value; if an edit means that, {remedy}")


def lua_constructor(kind: Callable[..., object]) -> Callable[..., object]:
    """For the class of a record."""

    def construct(*arguments: object, **keywords: object) -> object:
        record = kind(*arguments, **keywords)
        for name, value in [*vars(record).items()]:
            setattr(_CheckedRecord(record), name, value)
        return record

    return construct


def lua_truth(value: object) -> object:
    """For a comparison with `true` or `false`."""
    return boolean(value) if type(value) is bool else value


def is_table(owner: object) -> bool:
    return isinstance(owner, (Table, NativeRecord))


def lua_key(owner: object, key: object) -> object:
    return lua_value(key) if isinstance(owner, Table) else key


def lua_target(owner: object) -> object:
    """The object itself, or for a table a proxy that converts what is stored."""
    if isinstance(owner, NativeRecord):
        return _CheckedRecord(owner)
    return _CheckedTable(owner) if isinstance(owner, Table) else owner


class _CheckedRecord:
    __slots__ = ("__record__",)

    __record__: object

    def __init__(self, record: object) -> None:
        object.__setattr__(self, "__record__", record)

    def __getattr__(self, name: str) -> object:
        return getattr(self.__record__, name)

    def __setattr__(self, name: str, value: object) -> None:
        cls = type(self.__record__)
        declared = cls.__annotations__.get(name)
        stem, _, rest = getattr(declared, "__name__", str(declared)).partition(" | ")
        if stem in _KINDS and rest in ("", "None"):
            kind = "optional_" * bool(rest) + _KINDS[stem]
            subject = f"{cls.__name__}.{name}"
            value = _of_kind(value, kind, subject, "change its annotation")
        elif not isinstance(value, (list, dict, NativeRecord)):
            value = lua_value(value)
        setattr(self.__record__, name, value)


class _CheckedTable:
    __slots__ = ("__table__",)

    __table__: Table

    def __init__(self, table: Table) -> None:
        object.__setattr__(self, "__table__", table)

    def __getattr__(self, name: str) -> object:
        return getattr(self.__table__, name)

    def __setattr__(self, name: str, value: object) -> None:
        if is_attribute(name):
            self[name] = value
        else:
            setattr(self.__table__, name, value)

    def __getitem__(self, key: object) -> Value:
        return self.__table__[lua_value(key)]

    def __setitem__(self, key: object, value: object) -> None:
        self.__table__[lua_value(key)] = lua_value(value)


def convert_tables(roots: Iterable[object]) -> None:
    """Converts what unchecked code has stored in these tables, and in those inside."""
    waiting = [root for root in roots if isinstance(root, Table)]
    seen = set(map(id, waiting))
    for table in waiting:
        for key, value in list(raw_pairs(table)):
            new_key, new_value = lua_value(key), lua_value(value)
            if new_key is not key:
                raw_set(table, key, None)
            if new_key is not key or new_value is not value:
                raw_set(table, new_key, new_value)
            for inner in key, value, table.meta_:
                if isinstance(inner, Table) and id(inner) not in seen:
                    seen.add(id(inner))
                    waiting.append(inner)
