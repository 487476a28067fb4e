"""The common kinds of value, each with the code that recognises and converts it inline.

Each gives what `Bridge.to_lua` or `Bridge.to_python` would, without the call.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple

from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    Table,
    false,
    true,
)
from intopy.runtime.lua.interop.protocols import Converter
from intopy.runtime.lua.interop.proxies import LuaTable, view_of
from intopy.runtime.lua.interop.trees import (
    all_of,
    any_of,
    call,
    compare,
    load,
    negation,
)
from intopy.runtime.typed_lua.doubles import INTEGER_BITS


class Kind(NamedTuple):
    """Both functions take the name of the variable that holds the value."""

    # None for a kind that takes any value.
    test: Callable[[str], ast.expr] | None
    convert: Callable[[str], ast.expr] = load


def _type_is(value: str, kind: str) -> ast.expr:
    return compare(call("type", value), ast.Is, kind)


def _class_is(value: str, kind: str) -> ast.expr:
    """Quicker than `type`, but for Lua's values only: the host's may lie about it."""
    return compare(f"{value}.__class__", ast.Is, kind)


def _integers(least: int, most: int) -> Kind:
    return Kind(
        lambda it: all_of(
            _type_is(it, "int"),
            compare(it, ast.GtE, ast.Constant(least)),
            compare(it, ast.LtE, ast.Constant(most)),
        )
    )


@cache
def _text(encode_as: str, decode_as: str) -> Kind:
    """A string beyond ASCII. Lua's side of it is always Latin-1."""

    def recode(value: ast.expr, method: str, encoding: str) -> ast.expr:
        options = ast.Constant(encoding), ast.Constant("surrogateescape")
        return call(ast.Attribute(value, method, ast.Load()), *options)

    return Kind(
        lambda it: all_of(_type_is(it, "str"), negation(call(f"{it}.isascii"))),
        lambda it: recode(recode(load(it), "encode", encode_as), "decode", decode_as),
    )


_BOTH_WAYS: Final[dict[type, Kind]] = {
    type(None): Kind(lambda it: compare(it, ast.Is, ast.Constant(None))),
    float: Kind(lambda it: _type_is(it, "float")),
}

# Python compares integers of one digit fastest.
_SMALL: Final = 0x3FFF_FFFF
_SMALL_INTEGER_TO_LUA: Final = _integers(-_SMALL, _SMALL)
_DOUBLE_TO_LUA: Final = _integers(1 - 2**INTEGER_BITS, 2**INTEGER_BITS - 1)
_ASCII_TO_LUA: Final = Kind(
    lambda it: all_of(_type_is(it, "str"), call(f"{it}.isascii"))
)
# The arguments of a call share `copies`, so that a list given twice is one table.
ANY_TO_LUA: Final = Kind(None, lambda it: call("bridge.to_lua", it, "copies"))
_TO_LUA: Final = _BOTH_WAYS | {
    int: _integers(MIN_INTEGER, MAX_INTEGER),
    bool: Kind(
        lambda it: _type_is(it, "bool"),
        lambda it: ast.IfExp(load(it), load("true"), load("false")),
    ),
    bytes: Kind(
        lambda it: _type_is(it, "bytes"),
        lambda it: call(f"{it}.decode", ast.Constant("latin-1")),
    ),
    LuaTable: Kind(
        lambda it: all_of(
            _type_is(it, "LuaTable"), compare(f"{it}.__bridge__", ast.Is, "bridge")
        ),
        lambda it: load(f"{it}.__value__"),
    ),
}

_ASCII_TO_PYTHON: Final = Kind(
    lambda it: all_of(_class_is(it, "str"), call(f"{it}.isascii"))
)
_BYTES_TO_PYTHON: Final = Kind(
    lambda it: _type_is(it, "str"),
    lambda it: call(f"{it}.encode", ast.Constant("latin-1")),
)
_TABLE_TO_PYTHON: Final = Kind(
    lambda it: any_of(_class_is(it, "bridge.plain"), call("isinstance", it, "Table")),
    lambda it: call("view_of", "bridge", it),
)
_ANY_TO_PYTHON: Final = Kind(None, lambda it: call("bridge.to_python", it))
_DOUBLE_TO_PYTHON: Final = _ANY_TO_PYTHON._replace(test=_BOTH_WAYS[float].test)
_TO_PYTHON: Final = _BOTH_WAYS | {
    int: Kind(lambda it: _class_is(it, "int")),
    Boolean: Kind(
        lambda it: _type_is(it, "Boolean"), lambda it: compare(it, ast.Is, "true")
    ),
}

# The globals that this code uses. Python finds one a little sooner than a builtin.
NAMES: Final[dict[str, object]] = {"true": true, "false": false} | {
    each.__name__: each
    for each in (type, int, float, str, Boolean, Table, LuaTable, view_of)
}


def kind_to_lua(value: object, bridge: Converter) -> Kind:
    """The kind of one of Python's values."""
    if type(value) is int and abs(value) <= _SMALL:
        return _SMALL_INTEGER_TO_LUA
    if type(value) is int and not bridge.has_integers:
        return _DOUBLE_TO_LUA
    if type(value) is str:
        is_ascii = value.isascii()
        return (
            _ASCII_TO_LUA if is_ascii else _text(bridge.encoding or "utf-8", "latin-1")
        )
    return _TO_LUA.get(type(value), ANY_TO_LUA)


def kind_to_python(value: object, bridge: Converter) -> Kind:
    """The kind of one of Lua's values."""
    if type(value) is str:
        if (encoding := bridge.encoding) is None:
            return _BYTES_TO_PYTHON
        return _ASCII_TO_PYTHON if value.isascii() else _text("latin-1", encoding)
    if type(value) is float and not bridge.has_integers:
        return _DOUBLE_TO_PYTHON
    if isinstance(value, Table):
        return _TABLE_TO_PYTHON
    return _TO_PYTHON.get(type(value), _ANY_TO_PYTHON)
