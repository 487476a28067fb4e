"""Grammars, as the registry sees them. Each method imports what it alone needs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from intopy.host.front_end import FrontEnd

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence
    from typing import NoReturn

    from intopy.languages.registry import Language
    from intopy.syntax.diagnostics import Diagnostic
    from intopy.syntax.source import Source


class Grammars(FrontEnd):
    def check(
        self, sources: Sequence[Source], only_if: Collection[str]
    ) -> Iterable[Sequence[Diagnostic]]:
        from intopy.languages.grammar.checks import check

        return map(check, sources)

    def session(self) -> NoReturn:
        from intopy.host.errors import Failure

        raise Failure(
            "a grammar has no REPL; to try one on text that you type,"
            " use `intopy run FILE.gram`"
        )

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
            code = compile_file(name, data, self.name, "main").code

            def execute() -> None:
                sys.argv[:] = [name, *arguments]
                module = sys.modules["__main__"] = ModuleType("__main__")
                exec(code, vars(module))

            return execute

        return run_parts(script, chunks, prepare, guarded)


LANGUAGE: Final[Language] = Grammars("grammar")
