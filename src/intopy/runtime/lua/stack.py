"""Lua's view of Python's call stack."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import CodeType
from typing import Final, TypeVar

Builtin = TypeVar("Builtin", bound=Callable[..., object])

# The global that marks a module as generated from Lua.
CHUNK_KEY: Final = "__lua_chunk__"
_builtins: Final[set[CodeType]] = set()


def builtin(function: Builtin) -> Builtin:
    """Marks a library function, whose frames count as levels of the stack."""
    _builtins.add(function.__code__)
    return function


class Level:
    def operand(self, position: int) -> str:
        """Such as "local 'x'", for an operand of the operation under way."""
        return ""

    def called_as(self) -> tuple[str, str]:
        """Such as ("method", "rep"), or ("", "string.rep"), or ("", "?")."""
        return "", "?"


def level(depth: int) -> Level | None:
    """0 is the running Lua or library function, 1 its caller, and so on."""
    return None


def where(depth: int) -> str:
    """Such as "game.lua:3: ", or nothing for a library function."""
    return ""


def unwound_by(error: BaseException) -> AbstractContextManager[str]:
    """Gives where a Python error struck; inside, levels include the frames it left."""
    return nullcontext("")
