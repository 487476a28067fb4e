"""Python's own files, opened and read as Lua's are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TextIO

from intopy.runtime.typed_lua.public_errors import PortError


def open_file(
    path: str, mode: Literal["r", "w", "a"] = "r", encoding: str = "utf-8"
) -> tuple[TextIO | None, str | None, int | None]:
    """`io.open`: the file, or else a message and a code. Its caller closes it."""
    name = path.encode(encoding)
    try:
        return open(name, mode, encoding=encoding, newline="\n"), None, None
    except OSError as error:
        if isinstance(error, IsADirectoryError) and mode == "r":
            raise PortError(f"{path} is a folder, which Lua would open") from error
        return None, f"{path}: {error.strerror}", error.errno


def read_line(file: TextIO) -> str | None:
    line = file.readline()
    return line.removesuffix("\n") if line else None


def each_line(file: TextIO) -> Iterator[str]:
    return iter(lambda: read_line(file), None)


def close_file(file: TextIO) -> None:
    """Unlike Python, Lua refuses to close a file twice."""
    if file.closed:
        raise PortError("attempt to use a closed file")
    file.close()
