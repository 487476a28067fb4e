"""Name lists, as the registry sees them. Each method imports what it alone needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from intopy.emit.translation import Options, Translation
    from intopy.languages.registry import AnyToken, Language
    from intopy.syntax.source import Source


class NameLists:
    def read(self, name: str, data: bytes) -> Source:
        from intopy.syntax.parsing import text_source

        return text_source(name, data)

    def tokenize(self, source: Source) -> Iterable[AnyToken]:
        from intopy.languages.namelist.lexer import FAULTY, LEXER
        from intopy.syntax.parsing import checked_tokens

        return checked_tokens(LEXER.scan(source), FAULTY)

    def parse(self, source: Source) -> object:
        from intopy.languages.namelist.parser import parse

        return parse(source)

    def translate(self, source: Source, options: Options) -> Translation:
        from intopy.languages.namelist.translate import translate

        return translate(source)

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.host.running import run_parts, whole_programs

        return run_parts(script, chunks, whole_programs("namelist"))


LANGUAGE: Final[Language] = NameLists()
