"""Monkey, as the registry sees it. Running a cached program loads no front end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from intopy.host.front_end import FrontEnd

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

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
        from intopy.host.running import run_parts, sharing_names
        from intopy.runtime.monkey.program import supervise

        prepare = sharing_names(self.name, self.session, script, chunks)
        return run_parts(script, chunks, prepare, supervise)


LANGUAGE: Final[Language] = Monkey("monkey")
