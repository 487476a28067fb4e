"""The few library functions that code for classes uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from intopy.languages.lua.porting.classes.evaluation.values import (
    Heap,
    Native,
    Table,
    Undecided,
    Unknown,
    Value,
    Values,
    as_key,
    is_same,
    is_true,
)
from intopy.languages.lua.porting.string_calls import call_string_function
from intopy.runtime.lua.core.versions import Version

_TYPES: Final[dict[type, str]] = {
    type(None): "nil",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    Table: "table",
}


def metafield(value: Value, name: str) -> Value:
    metatable = value.metatable if isinstance(value, Table) else None
    return None if metatable is None else metatable.fields.get(name)


def call_library(
    version: Version,
    heap: Heap,
    name: str,
    arguments: Values,
    call: Callable[[Value, Values], Values],
    index: Callable[[Value, Value], Value],
) -> Values:
    match name, arguments:
        case "setmetatable", (Table() as table, Table() | None as new, *_):
            if metafield(table, "__metatable") is None:
                heap.set(table, None, new)
                return (table,)
        case "getmetatable", (Table() as table, *_):
            shown = metafield(table, "__metatable")
            return (table.metatable if shown is None else shown,)
        case "getmetatable", (value, *_) if not isinstance(value, (str, Unknown)):
            return (None,)
        case "rawget", (Table() as table, key, *_):
            return (heap.get(table, as_key(key)),)
        case "rawset", (Table() as table, key, value, *_):
            heap.set(table, as_key(key), value)
            return (table,)
        case "rawequal", (first, second, *_) if Unknown not in map(type, arguments):
            return (is_same(first, second),)
        case "type", (value, *_) if not isinstance(value, Unknown):
            return (_TYPES.get(type(value), "function"),)
        case "tostring", (value, *_) if type(value) in (str, int):
            return (str(value),)
        case "tostring", (Table() as table, *_) if metafield(table, "__tostring"):
            return call(metafield(table, "__tostring"), (table,))[:1]
        case "assert", (value, *_) if is_true(value):
            return arguments
        case "select", ("#", *rest):
            return (len(rest),)
        case "select", (position, *rest) if type(position) is int and position > 0:
            return tuple(rest[position - 1 :])
        case "pairs", (Table() as table, *_) if metafield(table, "__pairs") is None:
            return _walk(heap, table), table, None
        case "ipairs", (Table() as table, *_) if (
            table.metatable is None or not version.has_raw_sequences
        ):
            return _count(table, index), table, 0
        case "next", (Table() as table, *rest):
            keys = [key for key, _ in heap.entries(table)]
            last = rest[0] if rest else None
            if last is None or last in keys:
                later = keys[0 if last is None else keys.index(as_key(last)) + 1 :]
                return (later[0], table.fields[later[0]]) if later else (None,)
        case "table.insert", (Table(metatable=None) as table, value):
            heap.set(table, heap.length(table) + 1, value)
            return ()
        case "table.unpack" | "unpack", (Table(metatable=None) as table,):
            return tuple(table.fields[it + 1] for it in range(heap.length(table)))
        case _ if name.startswith("string."):
            plain = [it for it in arguments if isinstance(it, (str, int, float))]
            results = call_string_function(version, name.removeprefix("string."), plain)
            if results is not None and len(plain) == len(arguments):
                return tuple(results)
    raise Undecided


def _walk(heap: Heap, table: Table) -> Native:
    keys = iter([key for key, _ in heap.entries(table)])

    def step(_: Values) -> Values:
        present = (key for key in keys if key in table.fields)
        return next(((key, table.fields[key]) for key in present), (None,))

    return Native(step)


def _count(table: Table, index: Callable[[Value, Value], Value]) -> Native:
    def step(arguments: Values) -> Values:
        if type(position := arguments[-1]) is int:
            item = index(table, position + 1)
            if not isinstance(item, Unknown):
                return (None,) if item is None else (position + 1, item)
        raise Undecided

    return Native(step)
