"""Klua, as the registry sees it. Once it has a tree, everything is Lua's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from intopy.emit.translation import Options, Translation
    from intopy.languages.lua.nodes import Chunk
    from intopy.languages.registry import AnyToken, Language
    from intopy.syntax.diagnostics import Diagnostic
    from intopy.syntax.source import Source


class Klua:
    def read(self, name: str, data: bytes) -> Source:
        from intopy.syntax.parsing import byte_source

        return byte_source(name, data)

    def tokenize(self, source: Source) -> Iterable[AnyToken]:
        from intopy.languages.klua.lexer import FAULTY, LEXER
        from intopy.syntax.parsing import checked_tokens

        return checked_tokens(LEXER.scan(source), FAULTY)

    def parse(self, source: Source) -> Chunk:
        from intopy.languages.klua.parser import parse

        return parse(source)

    def translate(self, source: Source, options: Options) -> Translation:
        from intopy.languages.lua.translate import translate_tree

        return translate_tree(self.parse(source), source, options)

    def check(
        self, sources: Sequence[Source], provided: Collection[str]
    ) -> Iterator[Sequence[Diagnostic]]:
        from intopy.languages.klua.grouping import grouping_warnings
        from intopy.languages.lua.checks import check

        return check(sources, provided, self.parse, grouping_warnings)

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.runtime.lua.program import run_program

        return run_program(script, arguments, chunks, "klua")


LANGUAGE: Final[Language] = Klua()
