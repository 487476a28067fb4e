"""File handles, buffered as C's are. Every operation may raise `OSError`.

Python's own files won't do: they can't open a directory, or a pipe for update,
and lose what they hold when they are collected as part of a cycle.
"""

from __future__ import annotations

import os
from contextlib import suppress
from errno import EBADF
from typing import TYPE_CHECKING, Final

from intopy.runtime.cpython.finalizers import when_freed
from intopy.runtime.cpython.weak_containers import WeakMembers
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Boolean, Table, Userdata, true
from intopy.runtime.lua.streams.commands import Termination, await_command
from intopy.runtime.lua.streams.system import system_error
from intopy.runtime.lua.streams.text_mode import HAS_TEXT_MODE, TextReader, with_crlf

if TYPE_CHECKING:
    from subprocess import Popen

_WRITE_BUFFER: Final = 4096
_READ_BUFFER: Final = 8192
_LARGEST_READ: Final = 1 << 20

# Those that scripts have opened, in every state.
open_files: Final[WeakMembers[File]] = WeakMembers()


class File(Userdata):
    __slots__ = (
        "descriptor",
        "access",
        "is_open",
        "buffering",
        "confirms_writes_",
        "_unwritten",
        "_room",
        "_ahead",
        "_position",
        "_text",
        "twin_",
        "closer_",
    )

    def __init__(
        self, metatable: Table, descriptor: int, access: int, is_text: bool
    ) -> None:
        self.metatable = metatable
        self.descriptor = descriptor
        self.access = access
        self.is_open = True
        self.buffering = "full"
        # Whether `write` gives true, rather than the file.
        self.confirms_writes_ = current_state().version.has_bare_system_calls
        self._unwritten: list[str] = []
        self._room = _WRITE_BUFFER
        # What was read from the system; the program has had it up to `_position`.
        self._ahead = ""
        self._position = 0
        self._text = TextReader() if is_text and HAS_TEXT_MODE else None
        self.twin_: File | None = None

    def close_when_dropped_(self) -> None:
        """Arranges for the file to be closed when it is freed.

        A `__del__` would swallow Ctrl-C, so a weak reference's callback closes a copy
        that shares the buffer.
        """
        from copy import copy

        self.twin_ = copy(self)
        self.closer_ = when_freed(self.twin_.discard)

    def discard(self) -> None:
        """Closes the file if it is open, with nobody to tell of a failure."""
        if self.is_open:
            with suppress(OSError):
                self.close()

    def close(self) -> Boolean | Termination | tuple[None, str]:
        self.is_open = (self.twin_ or self).is_open = False
        try:
            self._write_out()
        finally:
            os.close(self.descriptor)
        return true

    def write(self, text: str) -> None:
        if not self._unwritten:
            if not text:
                return
            if self.access == os.O_RDONLY:
                raise system_error(EBADF)
            self._unread()
        self._unwritten.append(text)
        self._room -= len(text)
        if self._room < 0 or (self.buffering != "full" and self.must_flush(text)):
            self._write_out()

    def must_flush(self, text: str) -> bool:
        return self.buffering == "no" or "\n" in text

    def flush(self) -> None:
        self._write_out()
        self._unread()

    def seek(self, offset: int, whence: int) -> int:
        self._write_out()
        if whence == os.SEEK_CUR:
            unread = self._bytes_ahead()
            if not offset:
                return os.lseek(self.descriptor, 0, whence) - unread
            offset = max(offset - unread, -(2**63))
        position = os.lseek(self.descriptor, offset, whence)
        self._forget_ahead()
        return position

    def peek(self) -> str:
        """The next character, or nothing at the end."""
        if self._position < len(self._ahead) or self._refill():
            return self._ahead[self._position]
        return ""

    def advance(self) -> str:
        """Consumes the character that `peek` gave, and peeks at the next."""
        self._position = position = self._position + 1
        return self._ahead[position] if position < len(self._ahead) else self.peek()

    def read(self, count: int) -> str:
        """That many characters, or as many as there are."""
        start = self._position
        if start + count <= len(self._ahead):
            self._position = start + count
            return self._ahead[start : start + count]
        pieces = [self._ahead[start:]]
        count -= len(pieces[0])
        while count and self._refill(min(max(count, _READ_BUFFER), _LARGEST_READ)):
            pieces.append(self._ahead[:count])
            self._position = len(pieces[-1])
            count -= self._position
        return "".join(pieces)

    def read_line(self, ending: str = "") -> str | None:
        """The next line, with `ending` in place of its line feed."""
        start = self._position
        end = self._ahead.find("\n", start)
        if end >= 0:
            self._position = end + 1
            return self._ahead[start:end] + ending
        pieces = [self._ahead[start:]]
        while self._refill():
            end = self._ahead.find("\n")
            if end >= 0:
                self._position = end + 1
                return "".join((*pieces, self._ahead[:end], ending))
            pieces.append(self._ahead)
        return "".join(pieces) or None

    def fetch(self, count: int) -> bytes:
        """Up to that many bytes, straight from the system."""
        return os.read(self.descriptor, count)

    def _refill(self, count: int = _READ_BUFFER) -> str:
        self._write_out()
        self._ahead, self._position = "", 0
        text = self._text
        data = self.fetch(count) if text is None else text.read(self.fetch, count)
        self._ahead = data.decode("latin-1")
        return self._ahead

    def _write_out(self) -> None:
        if self._unwritten:
            whole = "".join(self._unwritten).encode("latin-1")
            data = memoryview(whole if self._text is None else with_crlf(whole))
            self._unwritten.clear()
            self._room = _WRITE_BUFFER
            while data:
                data = data[os.write(self.descriptor, data) :]

    def _unread(self) -> None:
        """Gives back what was read ahead, if the file is one that can seek."""
        if unread := self._bytes_ahead():
            with suppress(OSError):
                os.lseek(self.descriptor, -unread, os.SEEK_CUR)
                self._forget_ahead()

    def _bytes_ahead(self) -> int:
        if self._text is None:
            return len(self._ahead) - self._position
        return self._text.bytes_after(self._position)

    def _forget_ahead(self) -> None:
        self._ahead, self._position = "", 0
        if self._text is not None:
            self._text = TextReader()


class Pipe(File):
    """The input or output of a command."""

    __slots__ = ("process",)

    def __init__(
        self,
        metatable: Table,
        descriptor: int,
        access: int,
        is_text: bool,
        process: Popen[bytes],
    ) -> None:
        super().__init__(metatable, descriptor, access, is_text)
        self.process = process

    def close(self) -> Termination:
        with suppress(OSError):  # The command may have ended without reading.
            super().close()
        return await_command(self.process)

    def _unread(self) -> None:
        """Windows would let a pipe pretend to seek, and what was read would be lost."""
