"""Standard input, output and error, which are whatever `sys` holds at each use.

So Lua's output keeps its place among a Python host's, and follows a redirection.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from errno import EBADF
from io import TextIOWrapper
from typing import Final, TextIO

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Table
from intopy.runtime.lua.streams.handles import File
from intopy.runtime.lua.streams.system import system_error
from intopy.runtime.lua.streams.text_mode import HAS_TEXT_MODE, with_crlf

_UTF_8: Final = ("utf-8", "UTF-8", "utf8")

# Lua flushes after each `print`. Here that waits until someone could tell: a write
# to standard error, a wait for input, or another process.
_has_printed = False


def claim_standard_streams() -> None:
    """For a main program: makes any bytes quick to write, whatever the locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            is_interactive = stream is sys.stderr or stream.isatty()
            stream.reconfigure(
                encoding="utf-8",
                errors="surrogateescape",
                line_buffering=stream.line_buffering or is_interactive,
                write_through=False,
            )


def write_output(text: str) -> None:
    """Writes for `print`, which ignores every failure but a closed pipe."""
    global _has_printed
    _has_printed = True
    stream = sys.stdout
    try:
        if text.isascii() and stream is not None:
            stream.write(text)
        else:
            _write_bytes(stream, text)
    except BrokenPipeError:
        raise
    except OSError:
        pass


def flush_output() -> None:
    global _has_printed
    _has_printed = False
    if sys.stdout is not None:
        sys.stdout.flush()


def _flush_printed() -> None:
    if _has_printed:
        # A failure comes again when the output is next used.
        with suppress(OSError):
            flush_output()


def _write_bytes(stream: TextIO | None, text: str) -> None:
    if stream is None:
        raise system_error(EBADF)
    data = text.encode("latin-1")
    if not hasattr(stream, "buffer"):
        stream.write(data.decode("utf-8", "replace"))
    elif stream.errors == "surrogateescape" and stream.encoding in _UTF_8:
        stream.write(data.decode("utf-8", "surrogateescape"))
    else:
        stream.flush()
        adds_returns = HAS_TEXT_MODE and stream in (sys.__stdout__, sys.__stderr__)
        stream.buffer.write(with_crlf(data) if adds_returns else data)
        if stream.line_buffering:
            stream.flush()


class StandardFile(File):
    __slots__ = ()

    def close(self) -> tuple[None, str]:
        return None, "cannot close standard file"


class StandardInput(StandardFile):
    __slots__ = ()

    def __init__(self, metatable: Table) -> None:
        super().__init__(metatable, 0, os.O_RDONLY, is_text=True)

    def fetch(self, count: int) -> bytes:
        _flush_printed()
        stream = sys.stdin
        if stream is None:
            raise system_error(EBADF)
        read_some = getattr(getattr(stream, "buffer", None), "read1", None)
        if read_some is None:
            return stream.readline().encode("utf-8", "surrogateescape")
        data: bytes = read_some(count)
        return data


class StandardWriter(StandardFile):
    __slots__ = ()

    def fetch(self, count: int) -> bytes:
        raise system_error(EBADF)

    def seek(self, offset: int, whence: int) -> int:
        self.flush()
        return super().seek(offset, whence)


class StandardOutput(StandardWriter):
    __slots__ = ()

    def __init__(self, metatable: Table) -> None:
        super().__init__(metatable, 1, os.O_WRONLY, is_text=True)

    def write(self, text: str) -> None:
        stream = sys.stdout
        if text.isascii() and stream is not None:
            stream.write(text)
        else:
            _write_bytes(stream, text)
        if self.buffering != "full" and self.must_flush(text):
            flush_output()

    def flush(self) -> None:
        flush_output()


class StandardError(StandardWriter):
    __slots__ = ()

    def __init__(self, metatable: Table) -> None:
        super().__init__(metatable, 2, os.O_WRONLY, is_text=True)

    def write(self, text: str) -> None:
        write_error(text)


def write_error(text: str) -> None:
    """Writes to standard error, after all that was printed, and unbuffered."""
    _flush_printed()
    _write_bytes(sys.stderr, text)
    sys.stderr.flush()


def emit_warning(text: str) -> None:
    if current_state().shows_warnings:
        with suppress(OSError):
            write_error(f"Lua warning: {text}\n")
