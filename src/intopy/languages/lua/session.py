"""Lua's side of `intopy repl`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from types import CodeType
from typing import Final

from intopy.emit.translation import Options, Translation
from intopy.languages.lua.repl_locals import DECLARED, CarriedLocals
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.lexer import lexer_of, scan
from intopy.runtime.lua.collector.pacing import finalize_all
from intopy.runtime.lua.core.exceptions import ClosingExit, Exit
from intopy.runtime.lua.core.stack import ChunkInfo
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.runtime.lua.library.system.files import flush_all
from intopy.runtime.lua.loader.chunks import instantiate
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.startup.program import new_state, run_protected, start_state
from intopy.runtime.lua.tables.constructors import keyed_table, new_table
from intopy.runtime.main_program import PROGRAM_NAME
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.nesting import NestingCounter
from intopy.syntax.source import Source

_NAME: Final = "stdin"
_RETURN: Final = "return "
_DEPTH_CHANGES: Final = {
    **dict.fromkeys(("(", "{", "[", "do", "if", "function", "repeat"), 1),
    **dict.fromkeys((")", "}", "]", "end", "until"), -1),
}


class LuaSession:
    """`parse` is Lua's parser, or that of a dialect with the same tree."""

    def __init__(
        self, parse: Callable[[Source], nodes.Chunk], version: Version = DEFAULT_VERSION
    ) -> None:
        self._parse = parse
        self._state = start_state(new_state(version))
        # With no script, Lua's own name has index 0, and its options follow.
        self._state.globals["arg"] = keyed_table((0, PROGRAM_NAME), items=["repl"])
        self._locals = CarriedLocals()
        self._slots = new_table()
        self._nesting = NestingCounter(lexer_of(version), _DEPTH_CHANGES, ["malformed"])
        self._finalizes = True

    def is_complete(self, data: bytes) -> bool:
        if self._nesting.is_open(data):
            return False
        try:
            self.read(data + b"\n")
        except SourceError as error:
            return not _wants_more(error)
        return True

    def translate(self, data: bytes, options: Options) -> Translation:
        translate = self._locals.translate if options.is_direct else self._locals.show
        return translate(*self.read(data), options)

    def execute(self, code: CodeType, sites: bytes) -> bool:
        def run(state: State) -> None:
            chunk = instantiate(code, ChunkInfo(f"={_NAME}", sites), state.globals)
            main = chunk(self._slots)
            assert callable(main)
            results = main()
            values = results if isinstance(results, tuple) else (results,)
            if values:
                callee(state.globals["print"])(*values)

        self._slots[DECLARED] = 0
        try:
            return run_protected(run, self._state) == 0
        except Exit as ending:
            self._finalizes = isinstance(ending, ClosingExit)
            raise SystemExit(ending.status) from None
        finally:
            declared = self._slots[DECLARED]
            assert isinstance(declared, int)
            self._locals.commit(declared)

    def close(self) -> None:
        try:
            if self._finalizes:
                finalize_all()
        except Exit as ending:
            raise SystemExit(ending.status) from None
        finally:
            flush_all()

    def read(self, data: bytes) -> tuple[nodes.Chunk, Source]:
        """As expressions if it can, or else as statements."""
        text = data.decode("latin-1")
        # Earlier versions of Lua asked for `=` before an expression.
        dialect = self._state.version.dialect
        typed = Source(_NAME, text.removeprefix("="), is_bytes=True, dialect=dialect)
        returned = replace(typed, text=_RETURN + typed.text)
        try:
            chunk = self._parse(returned)
        except SourceError as error:
            as_expressions: SourceError | None = _without_return(error, typed)
        else:
            # A call that ends in a semicolon is a statement, and so prints nothing.
            if scan(returned).without("comment").kinds[-2] != ";":
                return chunk, returned
            as_expressions = None
        try:
            return self._parse(typed), typed
        except SourceError as error:
            if as_expressions is None:
                return chunk, returned
            raise max(error, as_expressions, key=_progress) from None


def _wants_more(error: SourceError) -> bool:
    return error.diagnostics[0].reference_message.endswith(("<eof>", "near '<eof>'"))


def _progress(error: SourceError) -> tuple[bool, int]:
    """The reading that got further is the one that was meant."""
    first = error.diagnostics[0]
    start = first.labels[0].start if first.labels else 0
    return _wants_more(error), start


def _without_return(error: SourceError, typed: Source) -> SourceError:
    def back(offset: int) -> int:
        return max(offset - len(_RETURN), 0)

    first = error.diagnostics[0]
    labels = [
        replace(label, start=back(label.start), end=back(label.end))
        for label in first.labels
    ]
    return SourceError(typed, [replace(first, labels=tuple(labels))])
