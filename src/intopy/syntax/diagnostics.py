"""What is wrong with a source, and how that is shown to a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from intopy.syntax.source import Source

Severity: TypeAlias = Literal["error", "warning"]

# A front end stops looking once it has found this many errors.
MAXIMUM_ERRORS: Final = 20

# How many characters of a long line are shown before a span, in it, and after it.
_WINDOW: Final = 60
_SEVERITY_STYLES: Final[dict[Severity, str]] = {"error": "1;31", "warning": "1;33"}
_BOLD: Final = "1"
_SECONDARY: Final = "1;34"


@dataclass(frozen=True, slots=True)
class Label:
    """A span of the source, and perhaps a few words to put beside it."""

    start: int
    end: int
    message: str = ""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """`code` is a stable name for the kind of error; the first label is its place.

    `reference_message` and `reference_line` are what the language's reference
    implementation reports, with line 0 where it names no position.
    """

    code: str
    title: str
    labels: tuple[Label, ...] = ()
    hint: str = ""
    severity: Severity = "error"
    reference_message: str = ""
    reference_line: int = 0


class SourceError(Exception):
    """A source is invalid. The first diagnostic is the first error that was found."""

    def __init__(self, source: Source, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(source, diagnostics)
        self.source = source
        self.diagnostics = tuple(diagnostics)

    def __str__(self) -> str:
        return render(self.source, self.diagnostics)

    def __repr__(self) -> str:
        titles = [diagnostic.title for diagnostic in self.diagnostics]
        return f"<SourceError in {self.source.name!r}: {titles}>"


def ends_early(error: SourceError) -> bool:
    """Whether more text might fix the first error.

    It might if the error lies at the source's end, or is about something unclosed.
    """
    first, end = error.diagnostics[0], len(error.source.text.rstrip())
    is_open = first.code.startswith(("unclosed", "unfinished", "unterminated"))
    return is_open or any(label.start >= end for label in first.labels)


def render(
    source: Source, diagnostics: Iterable[Diagnostic], *, colour: bool = False
) -> str:
    """The diagnostics with a blank line between them, and no final line break."""
    return "\n\n".join(_render_one(source, each, colour) for each in diagnostics)


def escape_controls(text: str) -> str:
    """`text` with escapes for control characters and invisible ones."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def quote(source: Source, text: str) -> str:
    """A piece of the source, short enough to stand in a title."""
    text = source.decode(text)
    return f"'{text}'" if len(text) <= 40 else f"'{text[:37]}...'"


def _render_one(source: Source, diagnostic: Diagnostic, colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    style = _SEVERITY_STYLES[diagnostic.severity]
    place = escape_controls(source.name)
    labels = diagnostic.labels
    if labels:
        place += ":{}:{}".format(*source.position(labels[0].start))
    severity = paint(f"{diagnostic.severity}:", style)
    title = paint(escape_controls(diagnostic.title), _BOLD)
    lines = [f"{place}: {severity} {title} [{diagnostic.code}]"]
    width = max((len(str(source.line_of(each.start))) for each in labels), default=0)
    margin = " " * (width + 1)
    for label in sorted(labels, key=lambda label: label.start):
        line = source.line_of(label.start)
        before, inside, after = _excerpt(source, line, label)
        is_primary = label is labels[0]
        marks = ("^" if is_primary else "-") * max(_width(inside), 1)
        note = f"{marks} {escape_controls(label.message)}".rstrip()
        note = " " * _width(before) + paint(note, style if is_primary else _SECONDARY)
        gutter = paint(f" {line:>{width}} |", _SECONDARY)
        lines.append(f"{gutter} {before}{inside}{after}".rstrip())
        lines.append(f"{paint(f'{margin} |', _SECONDARY)} {note}")
    if diagnostic.hint:
        lines.append(
            f"{margin} {paint('hint:', _BOLD)} {escape_controls(diagnostic.hint)}"
        )
    return "\n".join(lines)


def _excerpt(source: Source, line: int, label: Label) -> tuple[str, str, str]:
    """What to show of a line before a label, under it and after it."""
    line_start, line_end = source.line_span(line)
    start, end = min(label.start, line_end), min(label.end, line_end)
    before = source.decode(source.text[line_start:start])
    inside = source.decode(source.text[start:end])
    after = source.decode(source.text[end:line_end])
    if len(before) + len(inside) + len(after) > 2 * _WINDOW:
        if len(before) > _WINDOW:
            before = "..." + before[-_WINDOW:]
        if len(inside) > _WINDOW:
            inside, after = inside[:_WINDOW], "..."
        elif len(after) > _WINDOW:
            after = after[:_WINDOW] + "..."
    return _shown(before), _shown(inside), _shown(after)


def _shown(text: str) -> str:
    return escape_controls(text.replace("\t", "    "))


def _width(text: str) -> int:
    """How many cells of a terminal the text fills."""
    from unicodedata import combining, east_asian_width

    return sum(
        0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1
        for each in text
    )
