"""Klua, as the registry sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from intopy.host.front_end import FrontEnd

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from intopy.languages.registry import Language, Session
    from intopy.syntax.diagnostics import Diagnostic
    from intopy.syntax.source import Source


class Klua(FrontEnd):
    highlighter = "lua"

    def read(self, name: str, data: bytes) -> Source:
        from intopy.syntax.parsing import byte_source

        return byte_source(name, data)

    def dump_ir(self, source: Source) -> str:
        from intopy.languages.klua.parser import parse
        from intopy.languages.lua.translate import dump_ir

        return dump_ir(parse(source), source)

    def check(
        self, sources: Sequence[Source], provided: Collection[str]
    ) -> Iterator[Sequence[Diagnostic]]:
        from intopy.languages.klua.grouping import grouping_warnings
        from intopy.languages.klua.parser import parse
        from intopy.languages.lua.lint import check

        return check(sources, provided, parse, grouping_warnings)

    def session(self) -> Session:
        from intopy.languages.klua.session import KluaSession

        return KluaSession()

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.runtime.lua.startup.program import run_program

        return run_program(script, arguments, chunks, self.name)


LANGUAGE: Final[Language] = Klua("klua")
