"""The usual kinds of value, each with the text that tells and converts it in place.

Each gives what `Bridge.to_lua` or `Bridge.to_python` would, without the call.
"""

from __future__ import annotations

from typing import Final, TypeAlias

from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    HostReference,
    Table,
    false,
    true,
)
from intopy.runtime.lua.interop.proxies import LuaTable, view_of

# A test and a conversion, of the value `X`. Reading `__class__` is quicker than `type`,
# but only Lua's values can be trusted to tell the truth.
Kind: TypeAlias = tuple[str, str]

# Python compares integers of one digit fastest.
_SMALL: Final = 0x3FFF_FFFF
_BETWEEN: Final = "type(X) is int and X >= {} and X <= {}"
_SMALL_INTEGER: Final = _BETWEEN.format(-_SMALL, _SMALL), "X"
_ASCII: Final = "type(X) is str and X.isascii()", "X"
_ASCII_OUT: Final = "X.__class__ is str and X.isascii()", "X"
_IS_TEXT: Final = "type(X) is str and not X.isascii()"
_TEXT_IN: Final = "X.encode({!r}, 'surrogateescape').decode('latin-1')"
_TEXT_OUT: Final = "X.encode('latin-1').decode({!r}, 'surrogateescape')"
_BYTES_OUT: Final = "type(X) is str", "X.encode('latin-1')"
_TABLE_OUT: Final = (
    "(X.__class__ is bridge.plain or isinstance(X, Table))",
    "view_of(bridge, X)",
)
# The kinds that take any value. `made` keeps a list that is given twice one table.
ANY: Final = "True"
ANY_IN: Final = ANY, "bridge.to_lua(X, made)"
_ANY_OUT: Final = ANY, "bridge.to_python(X)"

_ALIKE: Final[dict[type, Kind]] = {
    type(None): ("X is None", "X"),
    float: ("type(X) is float", "X"),
}
_INWARD: Final = _ALIKE | {
    int: (_BETWEEN.format(MIN_INTEGER, MAX_INTEGER), "X"),
    bool: ("type(X) is bool", "(true if X else false)"),
    bytes: ("type(X) is bytes", "X.decode('latin-1')"),
    LuaTable: ("type(X) is LuaTable and X.__bridge__ is bridge", "X.__value__"),
}
_OUTWARD: Final = _ALIKE | {
    int: ("X.__class__ is int", "X"),
    Boolean: ("type(X) is Boolean", "X is true"),
}
# Where a kind is the only one in its branch, statements that convert `X` to `X_new`.
QUICKER_ALONE: Final = {
    _TABLE_OUT: """
X_new = HostReference()
X_new.__bridge__ = bridge
X_new.__value__ = X
X_new.__class__ = LuaTable""",
    (_IS_TEXT, _TEXT_IN.format("utf-8")): f"""
try:
    X_new = X.encode().decode('latin-1')
except UnicodeEncodeError:
    X_new = {_TEXT_IN.format("utf-8")}""",
}
# What those texts name, but for `bridge`.
NAMES: Final[dict[str, object]] = {
    "true": true,
    "false": false,
    # Python finds a global a little sooner than a builtin.
    **{
        each.__name__: each
        for each in (
            type,
            int,
            float,
            str,
            Boolean,
            Table,
            HostReference,
            LuaTable,
            view_of,
        )
    },
}


def argument_kind(value: object, encoding: str | None) -> Kind:
    if type(value) is int and abs(value) <= _SMALL:
        return _SMALL_INTEGER
    if type(value) is str:
        if value.isascii():
            return _ASCII
        return _IS_TEXT, _in(encoding or "utf-8", _TEXT_IN)
    return _INWARD.get(type(value), ANY_IN)


def result_kind(value: object, encoding: str | None) -> Kind:
    if type(value) is str:
        if encoding is None:
            return _BYTES_OUT
        if value.isascii():
            return _ASCII_OUT
        return "X.__class__ is str and not X.isascii()", _in(encoding, _TEXT_OUT)
    if isinstance(value, Table):
        return _TABLE_OUT
    return _OUTWARD.get(type(value), _ANY_OUT)


def _in(encoding: str, conversion: str) -> str:
    return conversion.format(encoding.lower())  # so that it holds no `X`
