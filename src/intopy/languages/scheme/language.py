"""Scheme, as the registry sees it. Running a cached program loads no front end."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from intopy.emit.translation import Options, Translation
    from intopy.languages.registry import AnyToken, Language
    from intopy.languages.scheme.session import SchemeSession
    from intopy.syntax.diagnostics import Diagnostic
    from intopy.syntax.source import Source


class Scheme:
    highlighter = "scheme"

    def read(self, name: str, data: bytes) -> Source:
        from intopy.languages.scheme.reading import scheme_source

        return scheme_source(name, data)

    def tokenize(self, source: Source) -> Iterable[AnyToken]:
        from intopy.languages.scheme.reading import tokenize

        return tokenize(source)

    def parse(self, source: Source) -> object:
        from intopy.languages.scheme.reading import outline

        return outline(source)

    def translate(self, source: Source, options: Options) -> Translation:
        from intopy.languages.scheme.translate import translate

        return translate(source, options)

    def check(
        self, sources: Sequence[Source], provided: Collection[str]
    ) -> Iterator[Sequence[Diagnostic]]:
        from intopy.languages.scheme.checks import check

        return (check(source, provided) for source in sources)

    def session(self) -> SchemeSession:
        from intopy.languages.scheme.session import SchemeSession

        return SchemeSession()

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.host.running import run_parts, sharing_names
        from intopy.runtime.scheme.program import supervise

        sys.argv[:] = [script or "intopy", *arguments]
        prepare = sharing_names("scheme", self.session, script, chunks)
        return run_parts(script, chunks, prepare, supervise)


LANGUAGE: Final[Language] = Scheme()
