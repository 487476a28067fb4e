"""Klua's side of `intopy repl`: Lua's session, reading Klua."""

from __future__ import annotations

from typing import Final

from intopy.languages.klua.lexer import FAULTY, LEXER
from intopy.languages.klua.parser import parse, parse_input
from intopy.languages.lua.session import LuaSession
from intopy.languages.lua.syntax import nodes
from intopy.syntax.nesting import NestingCounter
from intopy.syntax.parsing import byte_source, is_complete
from intopy.syntax.source import Source

_DEPTH_CHANGES: Final = {"(": 1, "if": 1, ")": -1, "end": -1}


class KluaSession(LuaSession):
    def __init__(self) -> None:
        super().__init__(parse)
        self._open_blocks = NestingCounter(LEXER, _DEPTH_CHANGES, FAULTY)

    def is_complete(self, data: bytes) -> bool:
        if self._open_blocks.is_open(data):
            return False
        return is_complete(parse_input, byte_source("stdin", data))

    def read(self, data: bytes) -> tuple[nodes.Chunk, Source]:
        source = byte_source("stdin", data)
        return parse_input(source), source
