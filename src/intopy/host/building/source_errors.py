"""A fault in the package's own Python, shown as one in any other source is."""

from __future__ import annotations

import warnings
from importlib.util import decode_source

from intopy.syntax.diagnostics import Diagnostic, Label, SourceError
from intopy.syntax.source import Source


def check_syntax(path: str, data: bytes) -> None:
    """Raises `SourceError` for what Python could not import."""
    try:
        text = decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        raise _undecodable(path, data) from None
    source = Source(path, text)
    if (at := text.find("\0")) >= 0:
        raise _error(source, "a source cannot hold a zero byte", Label(at, at + 1))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # With a file's name, Python would count columns in what is on disk.
            compile(text, "<package>", "exec", dont_inherit=True)
    except SyntaxError as error:
        start = offset_of(source, error.lineno or 1, error.offset or 1)
        raise _error(source, error.msg, Label(start, start + 1)) from None
    except (RecursionError, MemoryError):
        raise _error(source, "it nests too deeply for Python") from None


def offset_of(source: Source, line: int, column: int) -> int:
    """Both count from 1."""
    start, end = source.line_span(min(line, len(source.line_starts)))
    return min(start + max(column - 1, 0), end)


def _undecodable(path: str, data: bytes) -> SourceError:
    source = Source(path, data.decode("latin-1"), is_bytes=True)
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return _error(source, "this is not UTF-8", Label(error.start, error.end))
    return _error(source, "its coding line is wrong", Label(0, 0))


def _error(source: Source, title: str, *labels: Label) -> SourceError:
    return SourceError(source, [Diagnostic("python-syntax", title, labels)])
