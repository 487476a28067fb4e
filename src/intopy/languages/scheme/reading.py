"""The runtime's reader, with the spans and comments that a compiler needs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from intopy.runtime.scheme.lexer import TokenKind, scan
from intopy.runtime.scheme.printer import to_text
from intopy.runtime.scheme.reader import Reader, ReadError
from intopy.runtime.scheme.values import EOF, Pair, Value, unchain
from intopy.syntax.depth import Descent
from intopy.syntax.diagnostics import Diagnostic, Label, SourceError
from intopy.syntax.source import Source
from intopy.syntax.tokens import Token


@dataclass(frozen=True, slots=True, eq=False)
class Span:
    source: Source
    start: int
    end: int

    def error(self, code: str, title: str, hint: str = "") -> SourceError:
        labels = (Label(self.start, self.end),) if self.end else ()
        return SourceError(self.source, [Diagnostic(code, title, labels, hint)])


@dataclass(frozen=True, slots=True)
class Form:
    """A datum, and its span or else that of the nearest list around it."""

    datum: Value
    span: Span


@dataclass(slots=True)
class Document:
    forms: list[Form] = field(default_factory=list)
    spans: dict[Pair, Span] = field(default_factory=dict)
    comments: list[Span] = field(default_factory=list)


class _SourceReader(Reader):
    def __init__(self, source: Source, fold_case: bool) -> None:
        super().__init__(source.text, 0, fold_case)
        self.source = source
        self.document = Document()

    def found_list(self, pair: Pair, start: int, end: int) -> None:
        self.document.spans[pair] = Span(self.source, start, end)

    def found_comment(self, start: int, end: int) -> None:
        self.document.comments.append(Span(self.source, start, end))


def scheme_source(name: str, data: bytes) -> Source:
    return Source(name, data.decode("utf-8-sig", "surrogateescape"))


def read_document(source: Source, fold_case: bool = False) -> Document:
    reader = _SourceReader(source, fold_case)
    try:
        while (datum := reader.read()) is not EOF:
            span = Span(source, reader.start, reader.position)
            reader.document.forms.append(Form(datum, span))
    except ReadError as error:
        span = Span(source, error.start, error.end)
        raise span.error(error.code, error.message) from None
    return reader.document


def tokenize(source: Source) -> Iterator[Token[TokenKind]]:
    kind: TokenKind = "open"
    end = 0
    while kind != "end":
        kind, start, end = scan(source.text, end)
        if kind == "unclosed":
            read_document(source)
        yield Token(kind, source.text[start:end], start, end, source.line_of(start))


@dataclass(frozen=True, slots=True)
class Atom:
    text: str


@dataclass(frozen=True, slots=True)
class List:
    items: tuple[Atom | List, ...]


def outline(source: Source) -> List:
    """The data as a tree of dataclasses. Anything but a plain list is one atom."""
    document, descent = read_document(source), Descent()

    def convert(datum: Value) -> Atom | List:
        items, end = unchain(datum)
        if type(datum) is not Pair or document.spans.pop(datum, None) is None:
            return Atom(to_text(datum))
        tail = [] if to_text(end) == "()" else [Atom("."), Atom(to_text(end))]
        return List((*(descent.into(convert, item) for item in items), *tail))

    return List(tuple(convert(form.datum) for form in document.forms))
