"""Tally, as intopy's registry sees it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import intopy
from intopy.emit.positions import SiteTable
from intopy.emit.translation import Options, Translation
from intopy.host.running import run_parts, whole_programs
from intopy.runtime.grammar import ParseError
from intopy.syntax.diagnostics import Diagnostic, Label, SourceError
from intopy.syntax.parsing import text_source
from intopy.syntax.source import Source
from intopy.syntax.tokens import Token
from tally import nodes
from tally.lowering import lower

if TYPE_CHECKING:
    from intopy.languages.registry import Language

# Now `syntax.gram` can be imported. A package could ship its translation instead.
intopy.install()

from tally import syntax  # noqa: E402


class Tally:
    def read(self, name: str, data: bytes) -> Source:
        return text_source(name, data)

    def tokenize(self, source: Source) -> Iterator[Token[syntax.TokenKind]]:
        for kind, text, start, end in syntax.TallyParser.LEXER.tokenize(source.text):
            yield Token(kind, text, start, end, source.line_of(start))

    def parse(self, source: Source) -> list[nodes.Statement]:
        try:
            return syntax.parse(source.text)
        except ParseError as error:
            label = Label(*error.span(source.text))
            fault = Diagnostic("syntax", error.msg, (label,))
            raise SourceError(source, [fault]) from None

    def translate(self, source: Source, options: Options) -> Translation:
        return Translation(lower(self.parse(source)), SiteTable())

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        return run_parts(script, chunks, whole_programs("tally"))


LANGUAGE: "Language" = Tally()
