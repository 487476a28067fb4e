"""The text mode of C's files on Windows. A line ends in CRLF, and Ctrl-Z ends a file.

The system's text mode would hide how many bytes were read, which `seek` needs.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Final

HAS_TEXT_MODE: Final = os.linesep == "\r\n"
_END_OF_FILE: Final = b"\x1a"


def with_crlf(data: bytes) -> bytes:
    return data.replace(b"\n", b"\r\n")


class TextReader:
    __slots__ = ("_given", "_held")

    def __init__(self) -> None:
        # The bytes behind the latest piece, and those that were fetched after them.
        self._given = self._held = b""

    def read(self, fetch: Callable[[int], bytes], count: int) -> bytes:
        """The next piece, which is empty only at the end."""
        data = self._held
        while data in (b"", b"\r") and (more := fetch(count)):
            data += more
        end = data.find(_END_OF_FILE)
        if end < 0:
            # A line feed may follow.
            end = len(data) - (len(data) > 1 and data.endswith(b"\r"))
        self._given, self._held = data[:end], data[end:]
        return self._given.replace(b"\r\n", b"\n")

    def bytes_after(self, position: int) -> int:
        """How many were fetched beyond that position in the latest piece."""
        pair = self._given.find(b"\r\n")
        while 0 <= pair < position:
            position += 1
            pair = self._given.find(b"\r\n", pair + 2)
        return len(self._given) - position + len(self._held)
