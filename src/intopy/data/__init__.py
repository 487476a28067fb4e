"""Lua data files, as Python's lists, dicts and scalars."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.core.versions import version_named
from intopy.runtime.lua.interop.encodings import check_encoding as check_encoding
from intopy.runtime.typed_lua.public_errors import LuaDataError

if TYPE_CHECKING:
    from intopy.runtime.lua.interop.protocols import Dynamic

MAX_SECONDS: Final = 5.0
MAX_MEMORY: Final = 256 << 20


def load(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = "utf-8",
    names: Mapping[str, object] | None = None,
    max_seconds: float | None = MAX_SECONDS,
    max_memory: int | None = None,
    version: str = "5.4",
) -> Dynamic:
    """What a file returns, or else a dict of the globals that it assigns.

    Args:
        encoding: of the text in its strings. With None they are `bytes`.
        names: the values of globals that the file uses but doesn't define.
        max_seconds: for a file that computes. None lifts every default limit.
        max_memory: the bytes that such a file may keep alive; by default 256 MiB.
        version: of Lua. Where every number is a double, a whole one is an `int`.

    Raises `OSError`, or `LuaError`: `LuaSyntaxError` for what is empty or isn't Lua,
    `LuaDataError` for an undefined name or what Python can't hold, `LuaLimitError`
    and `LuaMemoryError`.
    """
    with open(os.fspath(path), "rb") as file:
        content = file.read()
    name = os.fsdecode(path)
    return loads(
        content,
        encoding=encoding,
        names=names,
        max_seconds=max_seconds,
        max_memory=max_memory,
        version=version,
        name=name,
    )


def loads(
    content: str | bytes | bytearray,
    *,
    encoding: str | None = "utf-8",
    names: Mapping[str, object] | None = None,
    max_seconds: float | None = MAX_SECONDS,
    max_memory: int | None = None,
    version: str = "5.4",
    name: str = "<data>",
) -> Dynamic:
    """As `load`, for a file's content. Errors call it `name`."""
    from intopy.data.errors import is_name, reject_if_empty
    from intopy.data.literal import NotLiteral, read_literals

    lua = version_named(version)
    check_encoding(encoding or "utf-8")
    if max_seconds is not None and not max_seconds > 0:
        raise ValueError("max_seconds must be above 0, or None")
    if max_memory is not None and not max_memory > 0:
        raise ValueError("max_memory must be above 0, or None")
    if isinstance(content, str):
        content = _encoded(content.removeprefix("\ufeff"), encoding or "utf-8", name)
    elif not isinstance(content, bytes | bytearray):
        raise TypeError(f"expected str or bytes, not {type(content).__name__}")
    names = {} if names is None else names
    if not isinstance(names, Mapping):
        raise TypeError(f"names must be a mapping, not {type(names).__name__}")
    for key in names:
        if not (isinstance(key, str) and is_name(key)):
            raise ValueError(f"{key!r:.60} in names is not a Lua name")
    content = bytes(content)
    reject_if_empty(content, name)
    try:
        return read_literals(content, name, encoding, names, lua)
    except NotLiteral as stop:
        offset, parsed = stop.offset, stop.parsed
    from intopy.data.computed import compute, reject_if_large

    if max_seconds is not None:
        reject_if_large(content, name, offset, parsed, lua)
        max_memory = max_memory or MAX_MEMORY
    return compute(content, name, encoding, names, max_seconds, max_memory, lua)


def _encoded(text: str, encoding: str, name: str) -> bytes:
    try:
        return text.encode(encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        start = error.start
    line = text.count("\n", 0, start) + 1
    raise LuaDataError(
        f"{name}:{line}: {encoding} can't encode {text[start]!a}; name another"
        " encoding, or give bytes"
    )


def dumps(
    value: object,
    *,
    as_globals: bool = False,
    drop_none: bool = False,
    encoding: str | None = "utf-8",
    version: str = "5.4",
) -> str:
    """The text of a Lua file that returns a value. Raises `LuaDataError`.

    Args:
        as_globals: assign a global for each key of a dict, and return nothing.
        drop_none: leave out each None in a table, which can't hold nil.
        encoding: of the text in Lua's strings. Unless it is UTF-8, the result is ASCII.
            None, with which `load` keeps bytes, means UTF-8.
        version: of the Lua that will read it, which must be able to hold each integer.
    """
    from intopy.data.writing import write

    check_encoding(encoding := encoding or "utf-8")
    return write(value, as_globals, drop_none, encoding, version_named(version))


def dump(
    value: object,
    path: str | os.PathLike[str],
    *,
    as_globals: bool = False,
    drop_none: bool = False,
    encoding: str | None = "utf-8",
    version: str = "5.4",
) -> None:
    """Writes what `dumps` gives to a file, whole or not at all."""
    from intopy.host.files import replace_file

    text = dumps(
        value,
        as_globals=as_globals,
        drop_none=drop_none,
        encoding=encoding,
        version=version,
    )
    replace_file(os.fsdecode(path), text.encode())
