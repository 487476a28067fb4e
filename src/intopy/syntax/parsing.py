"""What a small hand-written parser needs: expectations, recovery and a depth limit."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Final, Literal, NoReturn

from intopy.syntax.depth import Arguments, Descent, Result
from intopy.syntax.diagnostics import (
    MAXIMUM_ERRORS,
    Diagnostic,
    Label,
    SourceError,
    ends_early,
    quote,
)
from intopy.syntax.source import Source
from intopy.syntax.tokens import Kind, Token, TokenCursor, TokenTable

# Explains a token of a kind that no rule accepts.
Explainer = Callable[[Source, Token[Kind]], Diagnostic]
PlainKind = Literal["name", "number", "string", "unfinished", "stray", "eof"]

NOT_UTF_8: Final = re.compile("[\udc80-\udcff]")
# For a lexer to skip, in a language where "#" starts no comment.
SHEBANG: Final = r"(?:\A\#![^\r\n]*)?"


class ParseError(Exception):
    """Abandons a construct, as far as the nearest place that can recover."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def error_at(token: Token[Kind], code: str, title: str, hint: str = "") -> ParseError:
    return ParseError(Diagnostic(code, title, (Label(token.start, token.end),), hint))


def byte_source(name: str, data: bytes) -> Source:
    """A file's bytes, less any byte order mark."""
    text = data.removeprefix(BOM_UTF8).decode("latin-1")
    return Source(name, text, is_bytes=True)


def text_source(name: str, data: bytes) -> Source:
    """A file as UTF-8. An invalid byte becomes a surrogate, which `NOT_UTF_8` finds."""
    text = data.removeprefix(BOM_UTF8).decode("utf-8", "surrogateescape")
    return Source(name, text)


def plain_classifier(fixed: Iterable[Kind]) -> Callable[[str], Kind | PlainKind]:
    """For a language with ASCII names, decimal digits, and strings with no escapes.

    Each of the `fixed` words and signs is a kind of its own.
    """
    known: dict[str, Kind] = {kind: kind for kind in fixed}
    return lambda text: known.get(text) or _plain_kind(text)


def _plain_kind(text: str) -> PlainKind:
    if not text:
        return "eof"
    if text[0] == '"' and not NOT_UTF_8.search(text):
        return "string" if text[1:].endswith('"') else "unfinished"
    if not text.isascii():
        return "stray"
    return "number" if text.isdigit() else "name" if text.isidentifier() else "stray"


def stray_character(source: Source, token: Token[Kind]) -> Diagnostic:
    text = token.text
    if source.is_bytes:
        # Decoded, to tell an unexpected character from invalid UTF-8.
        text = text.encode("latin-1").decode("utf-8", "surrogateescape")
    if found := NOT_UTF_8.search(text):
        title = f"byte 0x{ord(found[0]) & 0xFF:02x} is not valid UTF-8"
        label = Label(token.start + found.start(), token.start + found.end())
        return Diagnostic("not-utf-8", title, (label,), "save the file as UTF-8")
    title = f"unexpected character {quote(source, token.text)}"
    return Diagnostic("stray-character", title, (Label(token.start, token.end),))


def unfinished_string(source: Source, token: Token[Kind]) -> Diagnostic:
    label = Label(token.start, token.start + 1, "it starts here")
    hint = f"end it with {token.text[0]}"
    return Diagnostic("unfinished-string", "this string never ends", (label,), hint)


def checked_tokens(
    table: TokenTable[Kind], faulty: Mapping[Kind, Explainer[Kind]]
) -> Iterator[Token[Kind]]:
    """Every token; raises `SourceError` at the first of an invalid kind."""
    for token in table:
        if token.kind in faulty:
            raise SourceError(table.source, [faulty[token.kind](table.source, token)])
        yield token


def is_complete(parse: Callable[[Source], object], source: Source) -> bool:
    """False only if more lines could make the source valid."""
    try:
        parse(source)
    except SourceError as error:
        return not ends_early(error)
    return True


class Parser(TokenCursor[Kind]):
    """A rule that fails raises `ParseError`, which `attempt` or `whole` records."""

    def __init__(
        self,
        table: TokenTable[Kind],
        faulty: Mapping[Kind, Explainer[Kind]],
        maximum_depth: int,
    ) -> None:
        super().__init__(table)
        self.errors: list[Diagnostic] = []
        self._faulty = faulty
        self._maximum_depth = maximum_depth
        self._descent = Descent()

    @property
    def kind(self) -> Kind:
        return self.kinds[self.position]

    @property
    def previous_end(self) -> int:
        return self.ends[self.position - 1] if self.position else 0

    def whole(self, rule: Callable[[], Result]) -> Result:
        """Parses all the tokens by a rule, or raises `SourceError` with every error."""
        try:
            result = rule()
            if self.position != self.last:
                self.fail("the end of the file")
        except ParseError as error:
            self.record(error.diagnostic)
        if self.errors:
            raise SourceError(self.source, self.errors)
        return result

    def attempt(self, rule: Callable[[], Result]) -> Result | None:
        """Records any error and returns None; the caller then skips to recover."""
        try:
            return rule()
        except ParseError as error:
            self.record(error.diagnostic)
            return None

    def record(self, error: Diagnostic) -> None:
        """Keeps one error for each position, however many rules fail there."""
        if not self.errors or self.errors[-1].labels[0].start != error.labels[0].start:
            self.errors.append(error)
        if len(self.errors) >= MAXIMUM_ERRORS:
            raise SourceError(self.source, self.errors)

    def nested(
        self, rule: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Follows a rule one level deeper. Passing the limit ends all parsing."""
        if self._descent.depth >= self._maximum_depth:
            token = self.peek()
            title = f"nested more than {self._maximum_depth} levels deep"
            self.record(Diagnostic("too-deep", title, (Label(token.start, token.end),)))
            raise SourceError(self.source, self.errors)
        return self._descent.into(rule, *arguments)

    def separated(self, rule: Callable[[], Result], separator: Kind) -> list[Result]:
        """One or more."""
        results = [rule()]
        while self.accept(separator):
            results.append(rule())
        return results

    def expect(self, kind: Kind, wanted: str = "", hint: str = "") -> Token[Kind]:
        if self.kind != kind:
            self.fail(wanted or f"'{kind}'", hint)
        return self.advance()

    def close(self, kind: Kind, opener: Token[Kind], wanted: str = "") -> Token[Kind]:
        """Expects the token that matches an opening one."""
        if self.kind != kind:
            secondary = Label(
                opener.start, opener.end, f"to close this '{opener.text}'"
            )
            last_real = min(self.position, self.last - 1)
            is_far = self.token(last_real).line > opener.line
            self.fail(wanted or f"'{kind}'", "", *([secondary] if is_far else []))
        return self.advance()

    def fail(self, wanted: str, hint: str = "", *secondary: Label) -> NoReturn:
        token = self.peek()
        if token.kind in self._faulty:
            raise ParseError(self._faulty[token.kind](self.source, token))
        if self.position == self.last:
            code, found = "unexpected-end", "the end of the file"
            place = Label(self.previous_end, self.previous_end)
        else:
            code, found = "unexpected-token", quote(self.source, token.text)
            place = Label(token.start, token.end)
        title = f"expected {wanted}, found {found}"
        raise ParseError(Diagnostic(code, title, (place, *secondary), hint))
