"""Showing things to a person."""

import os
import sys
from dataclasses import replace
from typing import TextIO

from intopy.syntax.diagnostics import Diagnostic, SourceError, render


def wants_colour(stream: TextIO) -> bool:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream.isatty() and not is_plain


def report(error: SourceError) -> None:
    colour = wants_colour(sys.stderr)
    diagnostics = map(_brief, error.diagnostics)
    print(render(error.source, diagnostics, colour=colour), file=sys.stderr)


def _brief(diagnostic: Diagnostic) -> Diagnostic:
    """A fault of the whole file takes one line, as a missing file does."""
    if diagnostic.labels or not diagnostic.hint:
        return diagnostic
    return replace(diagnostic, title=f"{diagnostic.title}; {diagnostic.hint}", hint="")
