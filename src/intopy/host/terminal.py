"""Showing things to a person."""

import os
import sys
from dataclasses import replace
from typing import TextIO

from intopy.languages import registry
from intopy.syntax.diagnostics import Diagnostic, SourceError, render


def is_terminal(stream: TextIO) -> bool:
    if sys.platform == "win32":  # There `NUL` passes for one too.
        raw = getattr(getattr(stream, "buffer", None), "raw", None)
        return type(raw).__name__ == "_WindowsConsoleIO"
    return stream.isatty()


def takes_escapes(stream: TextIO) -> bool:
    """Windows' older console would show them as text, and sets none of these."""
    names = "TERM", "TERM_PROGRAM", "WT_SESSION"
    if sys.platform == "win32" and not any(map(os.environ.get, names)):
        return False
    return is_terminal(stream) and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO) -> bool:
    return takes_escapes(stream) and not os.environ.get("NO_COLOR")


def report(error: SourceError) -> None:
    colour = wants_colour(sys.stderr)
    diagnostics = map(_brief, registry.advised(error).diagnostics)
    print(render(error.source, diagnostics, colour=colour), file=sys.stderr)


def _brief(diagnostic: Diagnostic) -> Diagnostic:
    """An error of the whole file takes one line, as a missing file does."""
    if diagnostic.labels or not diagnostic.hint:
        return diagnostic
    return replace(diagnostic, title=f"{diagnostic.title}; {diagnostic.hint}", hint="")
