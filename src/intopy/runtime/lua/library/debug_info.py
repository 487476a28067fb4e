"""The `debug` functions that look at the stack, and at what a function is."""

from __future__ import annotations

from sys import _getframe
from types import CodeType, FrameType
from typing import Final

from intopy.runtime.lua.collector.reachability import reachable, roots
from intopy.runtime.lua.core import stack, tracebacks
from intopy.runtime.lua.core.errors import message_handler
from intopy.runtime.lua.core.stack import (
    ChunkInfo,
    Level,
    TailCall,
    builtin,
    chunk_of,
    short_source,
)
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import Thread, running_thread_state
from intopy.runtime.lua.core.values import (
    Table,
    Value,
    boolean,
    from_text,
    true,
    type_name,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_integer,
    check_string,
    to_number,
)
from intopy.runtime.lua.tables.constructors import keyed_table, new_table
from intopy.runtime.lua.upvalues.function_wrappers import innermost, public
from intopy.runtime.positions import TAIL, FunctionInfo
from intopy.runtime.typed_lua.public_errors import PortError

__all__ = ["getinfo", "traceback"]

# Marks a message handler whose result a port checks, if any code reads it.
TRACING_KEY: Final = "is_tracing_"
_MOST_PYTHON_LINES: Final = 20
# As in `inspect`, which is slow to import.
_CO_GENERATOR: Final = 0x20
_TAIL_CALL: Final[dict[str, Value]] = {
    "source": "=(tail call)",
    "short_src": "(tail call)",
    "what": "tail",
}
_LIBRARY_FUNCTION: Final = FunctionInfo(-1, -1, 0, True, ())


def _split_thread(
    arguments: tuple[Value, ...], running: FrameType
) -> tuple[FrameType | None, int, Value, Value]:
    """The frame to count from, the next argument's position, and two arguments."""
    first, second, third, *_ = *arguments, MISSING, MISSING, MISSING
    if not isinstance(first, Thread):
        return running, 1, first, second
    return running if first.status() == "running" else first.frame(), 2, second, third


def _is_absent(value: Value) -> bool:
    return value is None or value is MISSING


def _refuse_typed_code(top: FrameType | None, last: Level | None) -> None:
    ports = current_state().ports
    if ports is not None and ports.typed_frames(top, last.frame if last else None):
        raise PortError("`debug` can't show the calls of a port's typed code")


def _caller_of_typed_code(top: FrameType) -> Level | None:
    """The exact code that called the typed function that asks, if that is certain."""
    ports, own = current_state().ports, stack.level(1, top)
    if ports is None or own is None:
        return None
    if ports.typed_frames(top, own.frame) != [own.frame]:
        return None
    code, below = own.frame.f_code, own.frame.f_back
    # A `try` may stand for a `pcall`, and a generator for a coroutine.
    if code.co_exceptiontable or code.co_flags & _CO_GENERATOR or below is None:
        return None
    # The wrapper of a typed function is a level of its own.
    caller = stack.level(below.f_code.co_name == "call_typed", below)
    if caller is None or caller.site is None or caller.site.flags & TAIL:
        return None
    is_function = code.co_name != "<module>"
    is_exact = not ports.typed_frames(below, caller.frame)
    return caller if is_function and is_exact else None


@builtin
def traceback(*arguments: Value) -> Value:
    return _traceback(*_split_thread(arguments, _getframe()))


def _traceback(
    frame: FrameType | None, position: int, message: Value, depth: Value
) -> Value:
    if not _is_absent(message) and not isinstance(message, str | int | float):
        return message
    if message is None and not current_state().version.traces_nil:
        return None
    text = None if _is_absent(message) else check_string(message, position)
    own_levels = 1 if frame is _getframe(1) else 0
    level = own_levels if _is_absent(depth) else check_integer(depth, position + 1)
    is_handling = running_thread_state().handler_depth
    if not (is_handling and hasattr(message_handler.get(), TRACING_KEY)):
        _refuse_typed_code(frame, None)
    elif (ports := current_state().ports) and (typed := ports.typed_frames(frame)):
        # No Lua code will read it, so it is spared the search for Lua's names.
        lines = map(_python_line, typed[:_MOST_PYTHON_LINES])
        return "\n".join([tracebacks.traceback(text, -1), *lines])
    return tracebacks.traceback(text, -1 if frame is None else level, frame)


def _python_line(frame: FrameType) -> str:
    code = frame.f_code
    return from_text(f"\t{code.co_filename}:{frame.f_lineno}: in {code.co_qualname}")


@builtin
def getinfo(*arguments: Value) -> Value:
    return _get_info(*_split_thread(arguments, _getframe()))


def _get_info(
    frame: FrameType | None, position: int, subject: Value, wanted: Value
) -> Value:
    allowed = current_state().version.info_options
    is_usual = _is_absent(wanted)
    options = (
        allowed.replace("L", "") if is_usual else check_string(wanted, position + 1)
    )
    if options[:1] == ">":
        raise argument_error(position + 1, "invalid option '>'")
    level = None
    if type_name(subject) == "function":
        if (ports := current_state().ports) is not None:
            ports.check_function(subject)
        function = innermost(subject)
        chunk, code = chunk_of(function), getattr(function, "__code__", None)
    else:
        if not current_state().version.has_integers and to_number(subject) is None:
            raise argument_error(position, "function or level expected")
        depth = check_integer(subject, position)
        level = _caller_of_typed_code(frame) if frame and depth == 2 else None
        if level is None:
            level = None if frame is None else stack.level(depth, frame)
            _refuse_typed_code(frame, level)
        if level is None:
            return None
        chunk, code = level.chunk, level.frame.f_code
    if options.strip(allowed):
        raise argument_error(position + 1, "invalid option")
    fields = _describe_function(options, chunk, code) | _describe_call(options, level)
    if isinstance(level, TailCall):
        fields |= _TAIL_CALL if "S" in options else {}
    elif "f" in options:
        fields["func"] = subject if level is None else _function_at(level)
    return new_table(**fields)


def _function_at(level: Level) -> Value:
    state = current_state()
    return public(level.function(lambda: reachable(state, roots(state, level.frame))))


def _describe_function(
    options: str, chunk: ChunkInfo | None, code: CodeType | None
) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    function, source, what = _LIBRARY_FUNCTION, "=[C]", "C"
    if chunk is not None and code is not None:
        function, source = chunk.sites.function(code), chunk.name
        what = "Lua" if function.first_line else "main"
        if "L" in options:
            fields["activelines"] = _active_lines(chunk.sites.lines(code), function)
    if "S" in options:
        fields.update(source=source, short_src=short_source(source), what=what)
        fields["linedefined"] = function.first_line
        fields["lastlinedefined"] = function.last_line if function.first_line else 0
    if "u" in options:
        fields["nups"] = len(function.upvalues)
    if "u" in options and current_state().version.describes_parameters:
        fields["nparams"] = function.parameter_count
        fields["isvararg"] = boolean(function.is_vararg)
    return fields


def _active_lines(lines: set[int], function: FunctionInfo) -> Table:
    if lines - {-1} and function.first_line:
        lines.add(function.last_line)
    return keyed_table(*((line, true) for line in sorted(lines) if line > 0))


def _describe_call(options: str, level: Level | None) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    if "l" in options:
        fields["currentline"] = -1 if level is None else level.line
    if "n" in options:
        kind, name = ("", "") if level is None else level.name_at_call()
        fields.update(name=name if kind else None, namewhat=kind)
    if "r" in options:
        fields.update(ftransfer=0, ntransfer=0)
    if "t" in options:
        fields["istailcall"] = boolean(level is not None and level.was_tail_called())
        if current_state().version.counts_extra_arguments:
            fields["extraargs"] = (
                0
                if level is None or level.was_tail_called()
                else level.extra_arguments()
            )
    return fields
