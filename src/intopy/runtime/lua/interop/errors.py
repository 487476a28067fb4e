"""Converting errors as they pass between Python and Lua."""

from __future__ import annotations

from contextlib import suppress
from types import TracebackType
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import LuaError, as_lua_error, throw
from intopy.runtime.lua.core.exceptions import Stop
from intopy.runtime.lua.core.stack import CHUNK_KEY, ChunkInfo, short_source
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.interop.protocols import Converter
from intopy.runtime.lua.operations.arguments import to_string
from intopy.runtime.lua.operations.deoptimisation import hide_failed_speculation
from intopy.runtime.positions import NO_FUNCTION
from intopy.runtime.typed_lua import public_errors

Failure: TypeAlias = LuaError | Stop | RecursionError | MemoryError
LUA_FAILURES: Final = (LuaError, Stop, RecursionError, MemoryError)
_ROUND_TRIP_ERRORS: Final = (public_errors.LuaError, public_errors.LuaMemoryError)
# How many levels are shown from each end of a long stack.
_LEVELS: Final = 10


def to_lua_error(bridge: Converter, error: Exception) -> Exception:
    """Wraps a callback's exception as a Lua error.

    Optimised code would take a bare `TypeError` for a failed speculation.
    """
    if bridge.state.meter is not None:
        bridge.state.meter.check()
    if isinstance(error, RecursionError):
        return error  # Lua's `stack overflow`, whichever language went deepest
    if isinstance(error, public_errors.LuaError) and type(error) in _ROUND_TRIP_ERRORS:
        # An error that came out of this state goes back as the value that it was.
        with suppress(public_errors.LuaError, OverflowError, UnicodeError):
            return throw(bridge.to_lua(error.value))
    hide_failed_speculation(error)
    return throw(bridge.objects.opaque(error))


def to_python_error(bridge: Converter, error: Failure) -> BaseException:
    """The exception for Python's caller. One that came from Python is unwrapped."""
    entries = _lua_entries(error.__traceback__)
    failure: public_errors.LuaError
    if isinstance(error, Stop):
        failure = public_errors.LuaLimitError(error.message)
        failure.value = error.limit
    else:
        raw = as_lua_error(error, use_handler=False)
        value = bridge.to_python(raw.value)
        if isinstance(value, BaseException):
            return value.with_traceback(_chain(entries, value.__traceback__))
        # As in Lua, its value is all that marks a memory error that is raised again.
        is_memory = type(raw.value) is str and raw.value == public_errors.NO_MEMORY
        kind = public_errors.LuaMemoryError if is_memory else public_errors.LuaError
        failure = kind(_message_of(bridge, raw.value) or str(raw))
        failure.value = value
        if type(raw.value) is str and "a nil value" in raw.value[:500]:
            from intopy.runtime.lua.startup.version_hints import hint_for

            if hint := hint_for(raw.value, bridge.state.version, 'version="{}"'):
                failure.add_note(hint)
    failure.traceback = _describe(entries)
    if any(_chunk(entry).is_generated for entry in entries):
        failure.add_note(failure.traceback)
    return failure.with_traceback(_chain(entries, None))


def _message_of(bridge: Converter, value: Value) -> str:
    if type(value) is str and bridge.encoding:
        return value.encode("latin-1").decode(bridge.encoding, "replace")
    metatable = value.meta_ if isinstance(value, Table) else None
    if metatable is not None and "__tostring" in metatable.hash_:
        with suppress(*LUA_FAILURES):
            return _message_of(bridge, bridge.switch(to_string, (value,)))
    return ""


def _chunk(entry: TracebackType) -> ChunkInfo:
    chunk: ChunkInfo = entry.tb_frame.f_globals[CHUNK_KEY]
    return chunk


def _lua_entries(entry: TracebackType | None) -> list[TracebackType]:
    """Outermost first, without the runtime's frames or the middle of a long stack."""
    entries: list[TracebackType] = []
    while entry is not None:
        if CHUNK_KEY in entry.tb_frame.f_globals:
            entries.append(entry)
        entry = entry.tb_next
    del entries[_LEVELS:-_LEVELS]
    return entries


def _chain(
    entries: list[TracebackType], rest: TracebackType | None
) -> TracebackType | None:
    for entry in reversed(entries):
        # Directly compiled code keeps site numbers in its columns, so none is shown.
        offset = entry.tb_lasti if _chunk(entry).is_generated else -1
        rest = TracebackType(rest, entry.tb_frame, offset, entry.tb_lineno or 0)
    return rest


def _describe(entries: list[TracebackType]) -> str:
    lines = ["stack traceback:"]
    for entry in reversed(entries):
        chunk, code = _chunk(entry), entry.tb_frame.f_code
        site = chunk.sites.site(code, entry.tb_lasti)
        if site.function != NO_FUNCTION:
            source = short_source(chunk.name)
            start = chunk.sites.function(code).first_line
            name = f"function <{source}:{start}>" if start else "main chunk"
            lines.append(f"\t{source}:{site.line}: in {name}")
    return "\n".join(lines).encode("latin-1").decode("utf-8", "replace")
