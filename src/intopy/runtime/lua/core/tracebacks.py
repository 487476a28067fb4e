"""The text of `debug.traceback`, and of an uncaught error's report."""

from __future__ import annotations

from collections import deque
from itertools import islice
from sys import _getframe
from types import FrameType
from typing import Final

from intopy.runtime.lua.core.errors import said
from intopy.runtime.lua.core.stack import (
    Level,
    LoadedFunctions,
    TailCall,
    levels,
    loaded_functions,
    short_source,
)
from intopy.runtime.lua.core.state import current_state

_HEADING: Final = "stack traceback:"


def traceback(message: str | None, level: int, frame: FrameType | None = None) -> str:
    """Lists the levels from `level` down, counting from a frame or from the caller."""
    lines = [_HEADING] if message is None else [message, _HEADING]
    if level >= 0:
        remaining = islice(levels(frame or _getframe(1)), level, None)
        loaded = loaded_functions()
        inner, outer = current_state().version.traced_levels
        lines += (_describe(it, loaded) for it in islice(remaining, inner))
        last = deque(enumerate(remaining), outer + 1)
        if last and last[0][0]:
            # As in Lua, the count is one short of the levels left out.
            lines.append("\t" + said("...\t(skipping {} levels)", last.popleft()[0]))
        lines += (_describe(found, loaded) for _, found in last)
    return "\n".join(lines)


def _describe(level: Level, loaded: LoadedFunctions) -> str:
    if isinstance(level, TailCall):
        return "\t(tail call): ?"
    source = "[C]" if level.chunk is None else short_source(level.chunk.name)
    place = f"{source}:{level.line}" if level.line > 0 else source
    is_marked = current_state().version.tail_calls == "marked"
    tail = "\n\t(...tail calls...)" if is_marked and level.was_tail_called() else ""
    return f"\t{place}: {_function_name(level, source, loaded)}{tail}"


def _function_name(level: Level, source: str, loaded: LoadedFunctions) -> str:
    kind, name = level.name_at_call()
    when = current_state().version.names_loaded_functions
    is_unnamed = not kind and level.chunk is None
    may_look = when == "always" or (when == "if unnamed" and is_unnamed)
    if current_state().version.prefers_called_name:
        may_look = not kind
    if may_look and (qualified := level.global_name(loaded)):
        return f"in function '{qualified}'"
    if kind:
        return said("in {0} '{1}'", kind, name)
    if level.chunk is None:
        return said("in ?")
    line = level.chunk.sites.function(level.frame.f_code).first_line
    return f"in function <{source}:{line}>" if line else "in main chunk"
