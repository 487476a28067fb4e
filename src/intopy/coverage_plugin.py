"""Lets coverage.py report the lines of sources that intopy runs or imports."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Final

from coverage import CoveragePlugin, FileReporter, FileTracer
from coverage.exceptions import ConfigError, NoSource, NotPython

from intopy.host.errors import Failure
from intopy.host.settings import configured_lua
from intopy.host.sources import files_under
from intopy.languages import registry

if TYPE_CHECKING:
    from coverage.plugin_support import Plugins
    from coverage.types import TConfigurable

    from intopy.syntax.source import Source

# A line of these alone may hold a function's implicit return, which is no statement.
_INERT: Final = frozenset({"", "end", "else", ")", "]", "}", ",", ";"})


def coverage_init(plugins: Plugins, options: dict[str, object]) -> None:
    plugin = Sources()
    plugins.add_file_tracer(plugin)
    plugins.add_configurer(plugin)


class Sources(CoveragePlugin):
    def configure(self, config: TConfigurable) -> None:
        """A main program runs on a thread, and a coroutine on a greenlet."""
        chosen = config.get_option("run:concurrency")
        kinds = {"thread", *(chosen if isinstance(chosen, list) else ())}
        if not kinds & {"gevent", "eventlet"}:
            kinds.add("greenlet")
        config.set_option("run:concurrency", sorted(kinds))

    def file_tracer(self, filename: str) -> FileTracer | None:
        return _Tracer(filename) if _is_source(filename) else None

    def file_reporter(self, filename: str) -> FileReporter:
        return _Reporter(filename)

    def find_executable_files(self, src_dir: str) -> Iterator[str]:
        paths = map(str, files_under(Path(src_dir), lambda error: None))
        return filter(_is_source, paths)


def _is_source(path: str) -> bool:
    if path.endswith(".py") or not os.path.isfile(path):
        return False
    return registry.name_for(path) is not None


def _lines_by_statement(module: ast.Module) -> Iterator[set[int]]:
    """A lambda's body and each branch of a conditional count as statements too."""
    roots: list[ast.AST] = [module]
    for root in roots:
        nodes = [root]
        for node in nodes:
            for child in ast.iter_child_nodes(node):
                is_apart = isinstance(child, ast.stmt) or (
                    isinstance(node, ast.IfExp | ast.Lambda)
                    and child is not getattr(node, "test", None)
                )
                (roots if is_apart else nodes).append(child)
        yield {getattr(node, "lineno", 0) for node in nodes}


class _Tracer(FileTracer):
    def __init__(self, path: str) -> None:
        self._path = path

    def source_filename(self) -> str:
        return self._path


class _Reporter(FileReporter):
    @cached_property
    def _language(self) -> str:
        name = registry.name_for(self.filename) or registry.DEFAULT
        try:
            return registry.with_lua(
                name, configured_lua(os.path.dirname(self.filename))
            )
        except Failure as failure:
            raise ConfigError(str(failure)) from None

    @cached_property
    def _source(self) -> Source:
        try:
            data = Path(self.filename).read_bytes()
        except OSError as error:
            raise NoSource(f"cannot read {self.filename}: {error.strerror}") from None
        return registry.load(self._language).read(self.filename, data)

    def source(self) -> str:
        numbers = range(1, len(self._source.line_starts) + 1)
        return "\n".join(map(self._source.line_text, numbers))

    def should_be_python(self) -> bool:
        """coverage.py asks this before it reports `NotPython`, or skips the file."""
        return True

    def lines(self) -> set[int]:
        return set(self._first_lines.values())

    def translate_lines(self, lines: Iterable[int]) -> set[int]:
        first = self._first_lines
        return {first[line] for line in lines if line in first}

    @cached_property
    def _first_lines(self) -> dict[int, int]:
        """A statement counts once, at its first line, as one of Python's does.

        A later line may hold only instructions for a case that seldom arises.
        """
        from intopy.emit.translation import Options

        first = {line: line for line in self._lines}
        language = registry.load(self._language)
        module = language.translate(self._source, Options("library", False)).module
        for lines in _lines_by_statement(module):
            measured = lines & self._lines
            head = min(measured, default=0)
            first |= {line: min(first[line], head) for line in measured}
        # A statement may start on a later line of another.
        for line in sorted(first):
            first[line] = first[first[line]]
        return first

    @cached_property
    def _lines(self) -> set[int]:
        """The lines that have both a token and an instruction."""
        from intopy.host.compiling import compile_source
        from intopy.syntax.diagnostics import SourceError

        try:
            pending = [compile_source(self._source, self._language, "library").code]
        except SourceError as error:
            raise NotPython(str(error)) from None
        compiled: set[int | None] = set()
        for code in pending:
            pending += (each for each in code.co_consts if isinstance(each, CodeType))
            compiled.update(line for _, _, line in code.co_lines())
        tokens = registry.load(self._language).tokenize(self._source)
        code_tokens = (each for each in tokens if each.kind != "comment")
        written = {
            self._source.line_of(token.start)
            for token in code_tokens
            if token.text not in _INERT
        }
        return {line for line in written if line in compiled}
