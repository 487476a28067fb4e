"""Lua, as the registry sees it. Running a cached program loads no front end."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version, version_named

if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Mapping, Sequence
    from pathlib import Path

    from intopy.emit.ports import Porter, Run
    from intopy.emit.translation import Options, Translation
    from intopy.languages.lua.syntax.nodes import Chunk
    from intopy.languages.lua.syntax.tokens import TokenKind
    from intopy.languages.registry import Language, Session
    from intopy.syntax.diagnostics import Diagnostic, SourceError
    from intopy.syntax.source import Source
    from intopy.syntax.tokens import Token


class Lua:
    highlighter = "lua"

    def __init__(self, version: Version = DEFAULT_VERSION) -> None:
        self.version = version

    def in_dialect(self, name: str) -> Language:
        return Lua(version_named(name))

    def read(self, name: str, data: bytes) -> Source:
        from intopy.languages.lua.syntax.lexer import lua_source

        return lua_source(name, data, self.version)

    def tokenize(self, source: Source) -> Iterator[Token[TokenKind]]:
        from intopy.languages.lua.syntax.lexer import tokenize

        return tokenize(source)

    def parse(self, source: Source) -> Chunk:
        from intopy.languages.lua.syntax.parser import parse

        return parse(source)

    def translate(self, source: Source, options: Options) -> Translation:
        from intopy.languages.lua.translate import translate

        return translate(source, options)

    def advise(self, error: SourceError) -> SourceError:
        from intopy.languages.lua.version_hints import with_version_hint

        return with_version_hint(error)

    def dump_ir(self, source: Source) -> str:
        from intopy.languages.lua.translate import dump_ir

        return dump_ir(self.parse(source), source)

    def check(
        self, sources: Sequence[Source], provided: Collection[str]
    ) -> Iterator[Sequence[Diagnostic]]:
        from intopy.languages.lua.lint import check
        from intopy.languages.lua.primitives import primitives_of

        return check(sources, provided, primitives=primitives_of(self.version))

    def port(
        self, folder: Path, files: Mapping[str, bytes], runs: Sequence[Run]
    ) -> Porter:
        from intopy.languages.lua.porting.driver import LuaPorter
        from intopy.languages.lua.porting.project import read_project

        return LuaPorter(read_project(folder, files, runs, self.version))

    def session(self) -> Session:
        from intopy.languages.lua.session import LuaSession

        return LuaSession(self.parse, self.version)

    def run(
        self, script: str | None, arguments: Sequence[str], chunks: Sequence[str]
    ) -> int:
        from intopy.runtime.lua.startup.program import run_program

        return run_program(script, arguments, chunks, version=self.version)


LANGUAGE: Final[Language] = Lua()
