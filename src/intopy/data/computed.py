"""Running a data file that computes, in a safe runtime and under limits."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from math import ceil
from typing import Final

from intopy.data.conversion import (
    Entries,
    decoded,
    decoded_key,
    list_or_dict,
    whole_as_integer,
)
from intopy.data.errors import BARE_NUMBERS, MAXIMUM_DEPTH, NAMES_HINT, Unrepresentable
from intopy.data.literal import Span, place, source_offset
from intopy.data.undefined_names import NameChecker, UndefinedName
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.lexer import lua_source, tokenize
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.version_hints import with_version_hint
from intopy.runtime.lua.core import errors
from intopy.runtime.lua.core.state import metamethod
from intopy.runtime.lua.core.values import Boolean, Function, Table, Value, type_name
from intopy.runtime.lua.core.versions import Version
from intopy.runtime.lua.embedding.runtime import LuaRuntime
from intopy.runtime.lua.interop.python_objects import PythonObject
from intopy.runtime.lua.loader.sources import load_string
from intopy.runtime.lua.streams.system import from_path
from intopy.runtime.lua.tables.traversal import raw_pairs
from intopy.runtime.typed_lua.public_errors import (
    LuaDataError,
    LuaError,
    LuaLimitError,
    LuaMemoryError,
    LuaSyntaxError,
)
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source

# Compiling takes far more time and memory than running does, and can't be stopped.
LARGEST_FILE: Final = 1 << 20
_LARGEST_OPTIMISED: Final = 1 << 14
_STEPS_PER_SECOND: Final = 2_000_000
# A table or string counts at each place that holds it, as it would once written out.
_LARGEST_RESULT: Final = 1 << 28
_ENTRY_SIZE: Final = 16
# How far past the literals of a large file to look for a syntax error.
_WINDOW: Final = 4096
_ALL_BUT_LINE_BREAKS_TO_SPACES: Final = re.sub(rb"[^\n\r]", b" ", bytes(range(256)))
_LIMITS_HINT: Final = "max_seconds=None (--no-limits) lifts the limits"
_MEMORY_HINT: Final = "max_memory (--max-memory) sets that limit"
_NIL_GLOBAL: Final = re.compile(r"a nil value \(global '(\w+)'\)$")
_BARE_TABLE: Final = "a table alone is not a Lua file; put 'return' before it"


def compute(
    content: bytes,
    name: str,
    encoding: str | None,
    names: Mapping[str, object],
    max_seconds: float | None,
    max_memory: int | None,
    version: Version,
) -> object:
    source = lua_source(name, content, version)
    steps = None if max_seconds is None else _steps_in(max_seconds)
    bridge = LuaRuntime(
        encoding, version=version.name, max_steps=steps, max_memory=max_memory
    )._bridge
    if bridge.state.meter is not None:
        bridge.state.meter.optimises = len(content) <= _LARGEST_OPTIMISED
    environment = bridge.state.globals
    for printer in ("print", "warn") if version.has_warnings else ("print",):
        environment[printer] = lambda *_: ()
    checker = NameChecker(bridge, {**BARE_NUMBERS, **names})

    def load() -> Function:
        try:
            return load_string(source.text, f"@{from_path(name)}", environment, "t")
        except errors.LuaError:
            # Lua's message is one line. These raise the compiler's full diagnostics.
            analyse_scopes(parse(source), source, primitives_of(version))
            raise

    try:
        main = bridge.enter(load)
        # Only now, so that compiling takes none of the file's time.
        if bridge.state.meter is not None:
            bridge.state.meter.max_seconds = max_seconds
        results = bridge.enter(main)
    except SourceError as error:
        raise _syntax_error(source, error) from None
    except UndefinedName as error:
        raise LuaDataError(str(error)) from None
    except LuaLimitError as error:
        if not isinstance(error, LuaMemoryError):
            error.args = (f"{name}: {error}; {_LIMITS_HINT}",)
        elif max_memory is not None:
            need = f"it needs more than {max_memory} bytes"
            error.args = (f"{name}: {error}: {need}; {_MEMORY_HINT}",)
        else:
            error.args = (f"{name}: {error}",)
        raise
    except LuaError as error:
        # The message of a failed `assert`, for one, has no position.
        if not str(error).startswith((f"{name}:", "...")):
            error.args = (f"{name}: {error}",)
        if (nil := _NIL_GLOBAL.search(str(error))) and not checker.defines(nil[1]):
            error.args = (f"{error}; {NAMES_HINT}",)
        raise
    copier = _Copier(encoding, version, is_bounded=max_seconds is not None)
    values = results if isinstance(results, tuple) else (results,)
    try:
        if len(values) > 1:
            problem = f"the file returns {len(values)} values; put them in one table"
            raise Unrepresentable(problem)
        if values:
            return copier.copy(values[0], 0)
        return copier.table(checker.assigned_globals(), 0)
    except Unrepresentable as error:
        raise error.public(name) from None


def _steps_in(seconds: float) -> int:
    return ceil(min(seconds, 1e9) * _STEPS_PER_SECOND)


def _syntax_error(source: Source, error: SourceError) -> LuaSyntaxError:
    first = error.diagnostics[0]
    if first.code == "expected-statement" and first.reference_message.endswith("'{'"):
        opening = next(each for each in tokenize(source) if each.kind != "comment")
        if opening.start == first.labels[0].start:
            first = replace(first, hint=_BARE_TABLE)
    return LuaSyntaxError(str(with_version_hint(SourceError(source, [first]))))


def reject_if_large(
    content: bytes, name: str, offset: int, parsed: list[Span], version: Version
) -> None:
    """Finds any syntax error where the literals stop, without parsing them again."""
    if len(content) <= LARGEST_FILE:
        return
    outline = bytearray(content[: offset + _WINDOW])
    for start, end in parsed:
        outline[start:end] = outline[start:end].translate(
            _ALL_BUT_LINE_BREAKS_TO_SPACES
        )
    source = lua_source(name, bytes(outline), version)
    try:
        parse(source)
    except SourceError as error:
        first = error.diagnostics[0]
        reach = source_offset(content, offset + _WINDOW // 2)
        is_due_to_cut = first.reference_message.endswith("<eof>") or any(
            label.end > reach for label in first.labels
        )
        if len(outline) == len(content) or not is_due_to_cut:
            raise _syntax_error(lua_source(name, content, version), error) from None
    offset += len(window := content[offset : offset + _WINDOW]) - len(window.lstrip())
    too_large = LuaLimitError(
        f"{place(content, name, offset)}: this is not literal data, and a file of more"
        f" than {LARGEST_FILE >> 20} MiB is slow to compile; {_LIMITS_HINT}"
    )
    too_large.value = "size"
    raise too_large


class _Copier:
    """A table that two places hold becomes one list or dict that both hold."""

    def __init__(
        self, encoding: str | None, version: Version, is_bounded: bool
    ) -> None:
        self._has_integers = version.has_integers
        self._encoding = encoding
        self._is_bounded = is_bounded
        self._size = 0
        self._deepest = 0
        # By identity: the copy, its size and its height; None while it is being made.
        self._tables: dict[int, tuple[object, int, int] | None] = {}
        self._strings: dict[str, str | bytes] = {}

    def copy(self, value: Value, depth: int) -> object:
        if isinstance(value, str):
            self._grow(len(value))
            if value not in self._strings:
                self._strings[value] = decoded(value.encode("latin-1"), self._encoding)
            return self._strings[value]
        if isinstance(value, float) and not self._has_integers:
            return whole_as_integer(value)
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, Boolean):
            return bool(value)
        if isinstance(value, PythonObject):
            return value.held_
        if not isinstance(value, Table):
            raise Unrepresentable(
                f"a {type_name(value)} is not data; remove it or make it local, or run"
                " the file in a LuaRuntime"
            )
        if id(value) not in self._tables:
            if metamethod(value, "__index") is not None:
                raise Unrepresentable(
                    "the table inherits fields through __index; copy them into it, or"
                    " run the file in a LuaRuntime"
                )
            self._tables[id(value)] = None
            size, deepest, self._deepest = self._size, self._deepest, 0
            self._reach(depth + 1)
            made = self.table(list(raw_pairs(value)), depth + 1)
            self._tables[id(value)] = made, self._size - size, self._deepest - depth
            self._reach(deepest)
            return made
        known = self._tables[id(value)]
        if known is None:
            raise Unrepresentable(
                "the table holds itself; break the cycle, or run the file in a"
                " LuaRuntime"
            )
        self._grow(known[1])
        self._reach(depth + known[2])
        return known[0]

    def table(self, pairs: list[tuple[Value, Value]], depth: int) -> object:
        entries: Entries = {}
        for raw_key, value in pairs:
            key: object = raw_key
            if isinstance(raw_key, str):
                key = decoded_key(raw_key.encode("latin-1"), self._encoding)
                self._size += len(raw_key)
            elif isinstance(raw_key, PythonObject) and isinstance(
                raw_key.held_, Hashable
            ):
                key = raw_key.held_
            elif not isinstance(raw_key, int | float | Boolean):
                raise Unrepresentable(
                    f"a key is a {type_name(raw_key)}; use a string or a number, or run"
                    " the file in a LuaRuntime"
                )
            try:
                self._grow(_ENTRY_SIZE)
                entries[key] = self.copy(value, depth)
            except Unrepresentable as error:
                raise error.under(key) from None
        return list_or_dict(entries)

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > _LARGEST_RESULT and self._is_bounded:
            raise Unrepresentable(
                f"written out, the data would pass {_LARGEST_RESULT >> 20} MiB;"
                f" {_LIMITS_HINT}"
            )

    def _reach(self, depth: int) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAXIMUM_DEPTH:
            raise Unrepresentable(
                f"tables are nested more than {MAXIMUM_DEPTH} deep; flatten them, or"
                " run the file in a LuaRuntime"
            )
