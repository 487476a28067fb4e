"""Sources that run one after another, and share their top-level names and macros."""

from __future__ import annotations

from types import CodeType
from typing import Any, Final

from intopy.emit.translation import Options, Translation
from intopy.languages.monkey import nodes
from intopy.languages.monkey.lexer import FAULTY, LEXER
from intopy.languages.monkey.parser import parse
from intopy.languages.monkey.translate import (
    SESSION_NAMES,
    SESSION_RESULT,
    translate_entry,
)
from intopy.runtime.generated import main_namespace
from intopy.runtime.monkey.library import puts
from intopy.runtime.monkey.operators import bound
from intopy.runtime.monkey.program import supervise
from intopy.runtime.monkey.values import BUILTINS, Value
from intopy.syntax.nesting import NestingCounter
from intopy.syntax.parsing import is_complete, text_source

_DEPTH_CHANGES: Final = {**dict.fromkeys("([{", 1), **dict.fromkeys(")]}", -1)}


class _Names(dict[str, Value]):
    def __missing__(self, name: str) -> Value:
        return bound(name)


class MonkeySession:
    def __init__(self) -> None:
        self._names = _Names(BUILTINS)
        self._nesting = NestingCounter(LEXER, _DEPTH_CHANGES, FAULTY)
        self._macros: dict[str, nodes.Function] = {}

    def is_complete(self, data: bytes) -> bool:
        if self._nesting.is_open(data):
            return False
        return is_complete(parse, text_source("stdin", data))

    def translate(
        self, data: bytes, options: Options, name: str = "stdin"
    ) -> Translation:
        macros = dict(self._macros)
        translation = translate_entry(text_source(name, data), macros, options)
        # Other translations are only displayed, so they define no macros.
        if options.is_direct:
            self._macros = macros
        return translation

    def run(self, code: CodeType, sites: bytes) -> list[Value]:
        """The value of the last statement, unless that is a `let`."""
        namespace: dict[str, Any] = main_namespace(code.co_filename, sites)
        namespace[SESSION_NAMES] = self._names
        exec(code, namespace)
        return [namespace[SESSION_RESULT]] if SESSION_RESULT in namespace else []

    def execute(self, code: CodeType, sites: bytes) -> bool:
        return supervise(lambda: puts(*self.run(code, sites))) == 0

    def close(self) -> None:
        pass
