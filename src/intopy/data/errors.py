"""What can't cross between Lua's data and another form, and where it lies."""

from __future__ import annotations

import re
from collections.abc import Iterable
from math import inf, nan
from typing import Final

from intopy.languages.lua.syntax.tokens import KEYWORDS
from intopy.runtime.typed_lua.public_errors import LuaDataError, LuaSyntaxError
from intopy.syntax.diagnostics import escape_controls

# The deepest nesting of tables that Lua's parser accepts.
MAXIMUM_DEPTH: Final = 197
# As serialisers that use C's printf write them. A file may define them otherwise.
BARE_NUMBERS: Final = {"inf": inf, "nan": nan}
NAMES_HINT: Final = "give its value with names= (--names)"
_NOTHING: Final = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*+")
_LONGEST_KEY: Final = 60
_KEYS_AT_EACH_END: Final = 6


class Unrepresentable(Exception):
    """A value that the other side can't hold. Each enclosing table adds its key."""

    def __init__(self, problem: str, keys: Iterable[object] = ()) -> None:
        self.problem = problem
        self.keys = list(keys)

    def under(self, key: object) -> Unrepresentable:
        self.keys.insert(0, key)
        return self

    def public(self, place: str = "") -> LuaDataError:
        steps = list(map(_step, self.keys))
        if len(steps) > 2 * _KEYS_AT_EACH_END:
            steps[_KEYS_AT_EACH_END:-_KEYS_AT_EACH_END] = [" ... "]
        path = "".join(steps).removeprefix(".") or "the top level"
        message = f"at {path}: {self.problem}"
        error = LuaDataError(
            escape_controls(f"{place}: {message}" if place else message)
        )
        error.keys = tuple(self.keys)
        return error


def undefined(name: str) -> str:
    return f"'{name}' is not defined, and would be lost as nil; {NAMES_HINT}"


def reject_if_empty(content: bytes, name: str) -> None:
    if _NOTHING.fullmatch(content):
        state = "empty but for zero bytes" if b"\0\0" in content else "empty"
        raise LuaSyntaxError(
            f"{name}:1:1: error: the file is {state}, as after a failed save"
        )


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier() and text not in KEYWORDS


def format_key(key: object) -> str:
    """A key as it stands between brackets."""
    if isinstance(key, bytes):
        key = key.decode("utf-8", "backslashreplace")
    if isinstance(key, str):
        return f'"{key[:_LONGEST_KEY]}..."' if len(key) > _LONGEST_KEY else f'"{key}"'
    return str(key).lower()


def _step(key: object) -> str:
    if isinstance(key, str) and is_name(key) and len(key) <= _LONGEST_KEY:
        return f".{key}"
    return f"[{format_key(key)}]"
