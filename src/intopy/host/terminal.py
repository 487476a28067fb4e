"""Showing things to a person."""

import os
import sys
from typing import TextIO

from intopy.syntax.diagnostics import SourceError, render


def wants_colour(stream: TextIO) -> bool:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream.isatty() and not is_plain


def report(error: SourceError) -> None:
    colour = wants_colour(sys.stderr)
    print(render(error.source, error.diagnostics, colour=colour), file=sys.stderr)
