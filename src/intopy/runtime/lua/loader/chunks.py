"""Turning a chunk's Python code into a Lua function.

The loader puts a `Run` in a fresh namespace, where the code's call of `start` or
`launch` finds it. Readable code is in module form: its top level is the chunk, so each
call executes the module again. Optimised code is in function form: its top level only
defines the chunk.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType, FunctionType
from typing import Final, Literal, TypeAlias
from weakref import ref

from intopy.runtime.cpython.code_objects import with_inner_code
from intopy.runtime.cpython.star_calls import limit_star_calls
from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import (
    CHUNK_KEY,
    ENVIRONMENT,
    MAIN_KEY,
    STATE_KEY,
    ChunkInfo,
    short_source,
)
from intopy.runtime.lua.core.state import DEFAULT_STATE, State, current_state
from intopy.runtime.lua.core.values import Function, Results, Table, Value, from_text
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, VERSIONS
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.loader.shared_states import shared_state

RUN_KEY: Final = "__lua_run__"
# A prologue that needs its state sets this global first, unless it is for Lua 5.4.
VERSION_KEY: Final = "__lua_version__"
Stage: TypeAlias = Literal["loading", "running", "imported"]
# Given a chunk's name, its `_ENV` and its arguments, it may raise a Lua error.
Verifier: TypeAlias = Callable[[str, Table, tuple[Value, ...]], None]


class Run:
    """What one execution of a generated module is given, and what it leaves."""

    __slots__ = (
        "stage",
        "environment",
        "arguments",
        "results",
        "main",
        "verify",
        "state",
    )

    def __init__(
        self, stage: Stage, environment: Table, arguments: tuple[Value, ...] = ()
    ) -> None:
        self.stage: Stage = stage
        # That of an imported module.
        self.state = DEFAULT_STATE
        self.environment = environment
        self.arguments = arguments
        self.results: Results = ()
        # What loading leaves: the chunk if it is in function form, and for a whole
        # program the check of its assumptions.
        self.main: Function | None = None
        self.verify: Verifier | None = None


class ModuleForm(Exception):
    """Raised by `start` while loading, so that the chunk doesn't run yet."""


class ChunkEnd(Exception):
    """Raised at a chunk's end to skip its Python bindings, which are for `import`."""


def instantiate(
    code: CodeType, chunk: ChunkInfo, environment: Value, is_main: bool = False
) -> Function:
    """The chunk as a function. No message handler runs for an error from here."""
    scope = fields(environment)
    names = {"__name__": "<lua>", CHUNK_KEY: chunk, STATE_KEY: id(current_state())}

    def execute(run: Run) -> Results:
        with suppress(ChunkEnd):
            exec(code, {**names, RUN_KEY: run})
        return run.results

    def run_afresh(*arguments: Value, _ENV: Table | None = None) -> Results:
        return execute(Run("running", scope if _ENV is None else _ENV, arguments))

    prepare_code(code, current_state())
    loading = Run("loading", scope)
    try:
        execute(loading)
    except ModuleForm:
        main: Function = run_afresh
        if current_state().version.has_function_environments:
            run_afresh.__kwdefaults__ = {ENVIRONMENT: scope}
            names[MAIN_KEY] = ref(run_afresh)
    except ImportError as error:
        raise LuaError(from_text(str(error))) from None
    else:
        if loading.main is None:
            raise LuaError(f"{short_source(chunk.name)} holds no Lua chunk")
        main, loading.main = loading.main, None
        if type(main) is FunctionType and main.__kwdefaults__:
            main.__globals__[MAIN_KEY] = ref(main)
    if is_main or loading.verify is None:
        return main
    return _verifying(main, loading.verify, short_source(chunk.name), scope)


def _verifying(main: Function, verify: Verifier, name: str, scope: Table) -> Function:
    def verify_and_run(*arguments: Value, _ENV: Table = scope) -> Results:
        verify(name, scope, arguments)
        if _ENV is not scope:
            raise library_error(
                f"{name} was transpiled as a whole program, but has been given other"
                " globals; transpile it with --library"
            )
        return main(*arguments)

    return verify_and_run


def state_of_module(frame: FrameType) -> State:
    """The state of a module whose prologue is running, before its chunk has started."""
    run: Run | None = frame.f_globals.get(RUN_KEY)
    if run is not None and run.stage != "imported":
        return current_state()
    return shared_state(
        VERSIONS.get(frame.f_globals.get(VERSION_KEY, ""), DEFAULT_VERSION)
    )


def own_copy(code: CodeType) -> CodeType:
    """CPython specialises code for the classes it meets, so each state has a copy."""
    constants = [own_copy(it) if type(it) is CodeType else it for it in code.co_consts]
    return code.replace(co_consts=tuple(constants))


def prepare_code(module: CodeType, state: State) -> None:
    """Declares each name that may be a table's field, and limits the recursion."""
    names: list[str] = []
    for code in with_inner_code(module):
        limit_star_calls(code)
        names += code.co_names
        if "invoke" in code.co_names or "method" in code.co_names:
            names += filter(_is_name, code.co_consts)
    state.classes.declare_fields(names)


def _is_name(constant: object) -> bool:
    return type(constant) is str and constant.isidentifier() and constant.isascii()
