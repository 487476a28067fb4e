"""Evaluating one input after another, in any language."""

from __future__ import annotations

import ast
import os
from types import CodeType
from typing import Final

from intopy.emit.translation import Options, Translation
from intopy.host.bytecode import compile_translation
from intopy.languages import registry
from intopy.syntax.parsing import is_complete

INPUT_NAME: Final = "stdin"


class SeparatePrograms:
    """For a language with no session of its own: each input is a whole program."""

    def __init__(self, language: registry.Language) -> None:
        self._language = language
        self._latest = b""

    def is_complete(self, data: bytes) -> bool:
        return is_complete(self._language.parse, self._language.read(INPUT_NAME, data))

    def translate(self, data: bytes, options: Options) -> Translation:
        self._latest = data
        return self._language.translate(self._language.read(INPUT_NAME, data), options)

    def execute(self, code: CodeType, sites: bytes) -> bool:
        # Only the language knows how to start a program and to report its failures.
        return self._language.run(None, [], [os.fsdecode(self._latest)]) == 0

    def close(self) -> None:
        pass


def open_session(name: str) -> registry.Session:
    language = registry.load(name)
    hook: registry.OpenSession | None = getattr(language, "session", None)
    return SeparatePrograms(language) if hook is None else hook()


def python_of(session: registry.Session, data: bytes) -> str:
    """An input's readable translation, less its imports. Raises `SourceError`."""
    from intopy.emit.formatting import format_module

    module = session.translate(data, Options("library")).module
    body = [each for each in module.body if not isinstance(each, ast.ImportFrom)]
    return format_module(ast.Module(body, [])).lstrip("\n")


def evaluate(session: registry.Session, data: bytes) -> bool:
    """Whether an input ran without failing. Raises `SourceError`."""
    options = Options("library", optimise=True, is_direct=True)
    translation = session.translate(data, options)
    return session.execute(*compile_translation(translation, INPUT_NAME))
