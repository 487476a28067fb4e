"""Running a main program, as the `lua` command does."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Hashable, Sequence
from types import CodeType

from intopy.runtime.lua.collector.pacing import finalize_all
from intopy.runtime.lua.core.errors import FOREIGN_ERRORS, LuaError, as_lua_error
from intopy.runtime.lua.core.exceptions import ClosingExit, Exit
from intopy.runtime.lua.core.stack import ChunkInfo, builtin, catches_errors
from intopy.runtime.lua.core.state import State, metamethod
from intopy.runtime.lua.core.switching import make_current
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import Function, Table, Value, type_name
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.runtime.lua.library.system.files import flush_all
from intopy.runtime.lua.loader.chunks import instantiate
from intopy.runtime.lua.loader.sources import SyntaxFailure, load_file, load_string
from intopy.runtime.lua.operations.arguments import number_text
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.operations.indexing import store
from intopy.runtime.lua.operations.operators import length
from intopy.runtime.lua.startup.opening import default_state, open_state
from intopy.runtime.lua.streams.standard_streams import claim_standard_streams
from intopy.runtime.lua.streams.system import from_path
from intopy.runtime.lua.tables.constructors import keyed_table
from intopy.runtime.lua.tables.raw import raw_get
from intopy.runtime.main_program import PROGRAM_NAME, report, run_main


def run_program(
    script: str | None,
    arguments: Sequence[str] = (),
    statements: Sequence[str] = (),
    language: str = "lua",
    translator_of: Callable[[str], Hashable] | None = None,
    version: Version = DEFAULT_VERSION,
) -> int:
    """Runs each `-e` statement, then the script, and gives the exit status.

    The script is a path, or "-" for standard input. Every failure is reported here.
    """
    command = [PROGRAM_NAME, "run"]
    for statement in statements:
        command += ["-e", statement]
    # Only a chunk that runs alone is a whole program.
    is_main = len(statements) + (script is not None) == 1

    def run_chunks(state: State) -> None:
        state.translator_of = translator_of
        if script is None:
            _set_arg(state, [], command)
        else:
            _set_arg(state, command, [script, *arguments])
        for statement in statements:
            text = from_path(statement)
            load_string(
                text, "=(command line)", state.globals, "t", is_main, language
            )()
        if script is not None:
            name = None if script == "-" else from_path(script)
            main = load_file(name, state.globals, language=language, is_main=is_main)
            main(*_script_arguments(state))

    return run_main(lambda: _run(run_chunks, new_state(version)))


def run_generated(code: CodeType, text: str, source: str, version: Version) -> int:
    """Runs the generated module that Python was asked to, and gives the exit status."""
    path = os.path.abspath(code.co_filename)
    script = os.path.join(os.path.dirname(sys.argv[0]), source)

    def run_chunk(state: State) -> None:
        state.generated_roots.append(os.path.dirname(os.path.realpath(path)))
        _set_arg(state, [PROGRAM_NAME, "run"], [script, *sys.argv[1:]])
        chunk = ChunkInfo.for_file(f"@{from_path(source)}", path, text)
        instantiate(code, chunk, state.globals, is_main=True)(*_script_arguments(state))

    return run_main(lambda: _run(run_chunk, new_state(version)))


def run_ported(load: Callable[[State], Function], script: str) -> int:
    """Runs a program of a ported package, in the state that all its modules share."""

    def run_chunk(state: State) -> None:
        # Only now is the name of the script's Lua file known for sure.
        store(provide_arg(state, script), 0, from_path(script))
        load(state)(*_script_arguments(state))

    return run_main(lambda: _run(run_chunk, default_state()))


def provide_arg(state: State, script: str) -> Value:
    """A port's top level may need `arg`, and change it, before its program starts."""
    if raw_get(state.globals, "arg") is None:
        _set_arg(state, [PROGRAM_NAME, "run"], [script, *sys.argv[1:]])
    return raw_get(state.globals, "arg")


def _set_arg(state: State, before: list[str], words: list[str]) -> None:
    """The first of the words has index 0."""
    numbered = enumerate(map(from_path, before + words[:1]), -len(before))
    state.globals["arg"] = keyed_table(*numbered, items=map(from_path, words[1:]))


def _script_arguments(state: State) -> list[Value]:
    table = state.globals["arg"]
    if not isinstance(table, Table):
        raise LuaError("'arg' is not a table")
    count = length(table)
    if type(count) is not int:
        raise LuaError("object length is not an integer")
    return [raw_get(table, position + 1) for position in range(count)]


def new_state(version: Version) -> State:
    return open_state(State(version=version))


def start_state(state: State) -> State:
    """Makes a state the running one, with the standard streams."""
    claim_standard_streams()
    state.is_main_program = True
    make_current(state)
    return state


def _run(chunks: Callable[[State], None], state: State) -> int:
    start_state(state)
    try:
        try:
            status = run_protected(chunks, state)
        except ClosingExit as closing:
            status = closing.status
        finalize_all()
    except Exit as exiting:
        status = exiting.status
    flush_all()
    return status


def run_protected(chunks: Callable[[State], None], state: State) -> int:
    """Reports any error with its traceback, and gives a status."""
    thread_state = running_thread_state()
    thread_state.last_handler = _add_traceback
    try:
        _call_from_host(chunks, state)
    except SyntaxFailure as failure:
        flush_all()
        failure.report()
    except (LuaError, *FOREIGN_ERRORS) as error:
        message = as_lua_error(error).value
        report(_describe(message).encode("latin-1"))
        if hint := _version_hint(_describe(message), state):
            report(f"hint: {hint}".encode())
    else:
        return 0
    finally:
        thread_state.last_handler = None
    return 1


def _version_hint(message: str, state: State) -> str:
    from intopy.runtime.lua.startup.version_hints import hint_for

    failure = state.latest_syntax_failure
    if failure is not None and failure[0] in message:
        return failure[1]()
    return hint_for(message, state.version)


@builtin
@catches_errors
def _call_from_host(chunks: Callable[[State], None], state: State) -> None:
    """The outermost level of the stack, which tracebacks show as `[C]: in ?`."""
    chunks(state)


@builtin
def _add_traceback(message: Value = None, *_: Value) -> str:
    from intopy.runtime.lua.core.tracebacks import traceback

    if not isinstance(message, (str, int, float)):
        handler = metamethod(message, "__tostring")
        text = None if handler is None else call(handler, message)
        if type(text) is str:
            return text
    return traceback(_describe(message), 1)


def _describe(message: Value) -> str:
    if isinstance(message, (int, float)):
        return number_text(message)
    if isinstance(message, str):
        return message
    return f"(error object is a {type_name(message)} value)"
