"""The Python form of Lua's strings and tables, however they were read."""

from __future__ import annotations

from typing import TypeAlias

from intopy.data.errors import Unrepresentable, format_key
from intopy.runtime.lua.core.values import exact_integer, false, true

Entries: TypeAlias = dict[object, object]


def decoded(data: bytes, encoding: str | None, what: str = "the string") -> str | bytes:
    if encoding is None:
        return data
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unrepresentable(
            f"{what} is not {encoding}, at byte 0x{data[error.start]:02x}; name the"
            " file's encoding, such as latin-1 (in Python, encoding=None keeps bytes)"
        ) from None


def decoded_key(data: bytes, encoding: str | None) -> str | bytes:
    try:
        return decoded(data, encoding, "the key")
    except Unrepresentable as error:
        raise error.under(data) from None


def whole_as_integer(number: float) -> float:
    """For a version whose every number is a double."""
    whole = exact_integer(number) if type(number) is float else None
    return number if whole is None else whole


def list_or_dict(entries: Entries) -> list[object] | Entries:
    """A list for the keys 1 to n. Boolean keys come as Lua's, and leave as Python's."""
    count = len(entries)
    if count and all(map(entries.__contains__, range(1, count + 1))):
        return list(map(entries.__getitem__, range(1, count + 1)))
    if true not in entries and false not in entries:
        return entries
    for boolean, number in ((true, 1), (false, 0)):
        if boolean in entries and number in entries:
            raise Unrepresentable(
                f"a dict can't hold both [{number}] and [{format_key(boolean)}], which"
                " Python takes for one key; change one, or run the file in a LuaRuntime"
            )
    return {
        bool(key) if key is true or key is false else key: value
        for key, value in entries.items()
    }
