"""Monkey, as the registry sees it. Running a cached program loads no front end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from intopy.host.front_end import FrontEnd

if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence

    from intopy.host.running import Preparer
    from intopy.languages.monkey.session import MonkeySession
    from intopy.languages.registry import Language
    from intopy.syntax.diagnostics import Diagnostic
    from intopy.syntax.source import Source


class Monkey(FrontEnd):
    def check(
        self, sources: Sequence[Source], provided: Collection[str]
    ) -> Iterator[Sequence[Diagnostic]]:
        from intopy.languages.monkey.checks import check

        return (check(source, provided) for source in sources)

    def session(self) -> MonkeySession:
        from intopy.languages.monkey.session import MonkeySession

        return MonkeySession()

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.host.running import run_parts, whole_programs
        from intopy.runtime.monkey.program import supervise

        is_alone = len(chunks) + (script is not None) == 1
        prepare = whole_programs(self.name) if is_alone else self._in_one_session()
        return run_parts(script, chunks, prepare, supervise)

    def _in_one_session(self) -> Preparer:
        from functools import partial

        from intopy.emit.translation import Options
        from intopy.host.bytecode import compile_translation
        from intopy.host.compiling import Refused
        from intopy.syntax.diagnostics import SourceError

        session = self.session()
        options = Options("library", optimise=True, is_direct=True)

        def prepare(name: str, data: bytes) -> Callable[[], object]:
            try:
                translation = session.translate(data, options, name)
            except SourceError as error:
                raise Refused(error) from None
            return partial(session.run, *compile_translation(translation, name))

        return prepare


LANGUAGE: Final[Language] = Monkey("monkey")
