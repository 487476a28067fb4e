"""The registry's view of a language whose package has the usual modules."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from intopy.languages import registry

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from types import ModuleType

    from intopy.emit.translation import Options, Translation
    from intopy.syntax.source import Source


class FrontEnd:
    """A language made of the modules `lexer`, `parser` and `translate`.

    They define `LEXER` and `FAULTY`, `parse`, and `translate`. Each is loaded on first
    use, so that running a cached program loads none.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def _module(self, module: str) -> ModuleType:
        return import_module(f"{registry.entry(self.name).package}.{module}")

    def read(self, name: str, data: bytes) -> Source:
        from intopy.syntax.parsing import text_source

        return text_source(name, data)

    def tokenize(self, source: Source) -> Iterable[registry.AnyToken]:
        from intopy.syntax.parsing import checked_tokens

        lexer = self._module("lexer")
        return checked_tokens(lexer.LEXER.scan(source), lexer.FAULTY)

    def parse(self, source: Source) -> object:
        return self._module("parser").parse(source)

    def translate(self, source: Source, options: Options) -> Translation:
        translation: Translation = self._module("translate").translate(source, options)
        return translation

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.host.running import run_parts, whole_programs

        return run_parts(script, chunks, whole_programs(self.name))
