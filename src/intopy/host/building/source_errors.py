"""A fault in the package's own Python, shown as one in any other source is."""

from __future__ import annotations

import re
import warnings
from importlib.util import decode_source
from pathlib import Path
from typing import Final

from intopy.host.building.package import Package
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, Diagnostic, Label, SourceError
from intopy.syntax.source import Source

_TYPE_ERROR: Final = re.compile(
    r"(.+?\.py):(\d+):(?:(\d+):)? error: (.*?)(?:  \[([\w-]+)\])?"
)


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
        start = _offset_of(source, error.lineno or 1, error.offset or 1)
        raise _error(source, error.msg, Label(start, start + 1)) from None
    except (RecursionError, MemoryError):
        raise _error(source, "it nests too deeply for Python") from None


def check_types(package: Package, folder: Path) -> None:
    """Raises `SourceError` for the first module to be compiled that mypy objects to."""
    from intopy.host.building.inference import errors_in

    texts = {(it.name, it.path): it.text for it in package.modules.values()}
    errors = [*filter(None, map(_TYPE_ERROR.fullmatch, errors_in(texts)))]
    for module in (it for it in package.compiled if not it.is_helper):
        source = Source(str(folder / module.path.partition("/")[2]), module.text)
        own = [it for it in errors if Path(it[1]).as_posix() == module.path]
        if found := [_type_error(source, it) for it in own[:MAXIMUM_ERRORS]]:
            raise SourceError(source, found)


def _type_error(source: Source, error: re.Match[str]) -> Diagnostic:
    line = min(max(int(error[2]), 1), len(source.line_starts))
    # mypy counts bytes.
    before = source.line_text(line).encode()[: int(error[3] or 1) - 1]
    start = _offset_of(source, line, len(before.decode(errors="ignore")) + 1)
    hint = "compiled code relies on its types, so mypy must accept it"
    return Diagnostic(error[5] or "mypy", error[4], (Label(start, start + 1),), hint)


def _offset_of(source: Source, line: int, column: int) -> int:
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
