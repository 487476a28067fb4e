"""`load`, `loadfile` and `dofile`."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import (
    LuaError,
    library_error,
    message_handler,
    throw,
)
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.loader.sources import (
    has_certain_error,
    load_file,
    load_string,
    running_globals,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    check_function,
    check_string,
)
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.operations.protection import barrier, protected_call

__all__ = ["dofile", "load", "loadfile"]

# `_read` looks for a syntax error by parsing all that it has read. These budgets, in
# bytes, keep that linear: a short chunk is checked after every piece, and a long one
# each time it has doubled.
_FIRST_ALLOWANCE: Final = 50_000
_ALLOWANCE_PER_BYTE: Final = 2
_COST_OF_A_CHECK: Final = 100


@builtin
def load(
    chunk: Value = MISSING,
    name: Value = None,
    mode: Value = None,
    environment: Value = MISSING,
    *_: Value,
) -> Results:
    kinds = _check_mode(mode, 3)
    title = None if name is None else check_string(name, 2)
    return load_chunk(chunk, title, kinds, _or_globals(environment))


def load_chunk(
    chunk: Value, title: str | None, kinds: str, environment: Value
) -> Results:
    if isinstance(chunk, (str, int, float)):
        text = check_string(chunk, 1)
        title = text if title is None else title
    else:
        reader = check_function(chunk, 1)
        outcome = protected_call(
            message_handler.get(), lambda *_: _read(reader, kinds), ()
        )
        if isinstance(outcome, LuaError):
            return None, outcome.value
        assert isinstance(outcome, str)
        text = outcome
        title = "=(load)" if title is None else title
    try:
        return load_string(text, title, environment, kinds)
    except LuaError as error:
        return None, error.value


def _check_mode(mode: Value, position: int) -> str:
    kinds = "bt" if mode is None else check_string(mode, position)
    if "B" in kinds and current_state().version.checks_dump_arguments:
        raise argument_error(position, "invalid mode")
    return kinds


def _read(reader: Function, mode: str) -> str:
    """Calls a reader until it ends or, as Lua does, until a piece has an error."""
    pieces: list[str] = []
    size, allowance = 0, _FIRST_ALLOWANCE
    with barrier():
        while True:
            try:
                piece = call(reader)
                if piece is not None and not isinstance(piece, (str, int, float)):
                    raise library_error("reader function must return a string")
            except LuaError:
                if pieces and has_certain_error("".join(pieces), mode):
                    break
                raise
            if piece is None or piece == "":
                break
            pieces.append(check_string(piece, 1))
            size += len(pieces[-1])
            allowance += _ALLOWANCE_PER_BYTE * len(pieces[-1])
            if allowance >= size + _COST_OF_A_CHECK:
                allowance -= size + _COST_OF_A_CHECK
                if has_certain_error("".join(pieces), mode):
                    break
    return "".join(pieces)


@builtin
def loadfile(
    name: Value = None, mode: Value = None, environment: Value = MISSING, *_: Value
) -> Results:
    file_name = None if name is None else check_string(name, 1)
    kinds = _check_mode(mode, 2)
    return load_from(file_name, kinds, _or_globals(environment))


def load_from(file_name: str | None, kinds: str, environment: Value) -> Results:
    try:
        return load_file(file_name, environment, kinds)
    except LuaError as error:
        return None, error.value


@builtin
def dofile(name: Value = None, *_: Value) -> Results:
    file_name = None if name is None else check_string(name, 1)
    try:
        chunk = load_file(file_name, running_globals())
    except LuaError as error:
        raise throw(error.value) from None
    return chunk()


def _or_globals(environment: Value) -> Value:
    return running_globals() if environment is MISSING else environment
