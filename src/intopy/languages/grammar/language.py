"""Grammars, as the registry sees them. Each method imports what it alone needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from intopy.emit.translation import Options, Translation
    from intopy.languages.registry import AnyToken, Language
    from intopy.syntax.diagnostics import Diagnostic
    from intopy.syntax.source import Source


class Grammars:
    def read(self, name: str, data: bytes) -> Source:
        from intopy.syntax.parsing import text_source

        return text_source(name, data)

    def tokenize(self, source: Source) -> Iterable[AnyToken]:
        from intopy.languages.grammar.lexer import FAULTY, LEXER
        from intopy.syntax.parsing import checked_tokens

        return checked_tokens(LEXER.scan(source), FAULTY)

    def parse(self, source: Source) -> object:
        from intopy.languages.grammar.parser import parse

        return parse(source)

    def translate(self, source: Source, options: Options) -> Translation:
        from intopy.languages.grammar.translate import translate

        return translate(source)

    def check(
        self, sources: Sequence[Source], provided: Collection[str]
    ) -> Iterable[Sequence[Diagnostic]]:
        from intopy.languages.grammar.checks import check

        return map(check, sources)

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        """Runs the parser's module as Python would, with its inputs as arguments."""
        import sys
        from types import ModuleType

        from intopy.host.compiling import compile_file
        from intopy.host.running import run_parts
        from intopy.runtime.grammar.program import guarded

        def prepare(name: str, data: bytes) -> Callable[[], object]:
            code = compile_file(name, data, "grammar", "main").code

            def execute() -> None:
                sys.argv[:] = [name, *arguments]
                module = sys.modules["__main__"] = ModuleType("__main__")
                exec(code, vars(module))

            return execute

        return run_parts(script, chunks, prepare, guarded)


LANGUAGE: Final[Language] = Grammars()
