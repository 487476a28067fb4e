"""What a generated file calls to start and end its chunk.

Python may run the file as a script, by `import`, or for Lua's `require`. A readable
file is in module form: its top level is the chunk. An `-O` file is in function form: it
defines the chunk as a function.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import _getframe
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Final

from intopy.runtime.generated import ORIGIN_KEY, check_interface, startup_error, text_of
from intopy.runtime.lua.core.errors import throw
from intopy.runtime.lua.core.stack import SHARED_KEY, ChunkInfo
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Function, Table, Value, from_text
from intopy.runtime.lua.core.versions import VERSIONS, Version
from intopy.runtime.lua.loader.chunks import (
    RUN_KEY,
    ChunkEnd,
    ModuleForm,
    Run,
    instantiate,
)
from intopy.runtime.lua.loader.edited_files import checked_if_edited, why_stale
from intopy.runtime.lua.loader.ported_files import exact_source_of
from intopy.runtime.lua.loader.shared_states import shared_state

if TYPE_CHECKING:
    from intopy.runtime.lua.interop.modules import Bindings

# Changes whenever files generated earlier would no longer run correctly.
INTERFACE: Final = 1


def start(
    *, interface: int, source: str, program: bool = False, version: str = "5.4"
) -> Table:
    """Begins a chunk in module form, and gives its `_ENV`."""
    run = _begin(_getframe(1), interface, source, program, version)
    if run.stage == "loading":
        raise ModuleForm
    if VERSIONS[version].has_function_environments:
        _getframe(1).f_globals[SHARED_KEY] = run.environment
    if run.stage == "imported":
        from intopy.runtime.lua.interop.module_form import enter_module
        from intopy.runtime.lua.interop.modules import bridge_of

        enter_module(bridge_of(run.state), _getframe(1).f_globals)
    return run.environment


def chunk_arguments() -> tuple[Value, ...]:
    """The `...` of a chunk in module form."""
    run: Run = _getframe(1).f_globals[RUN_KEY]
    return run.arguments


def finish(*values: Value) -> None:
    """The `return` of a chunk in module form."""
    run: Run = _getframe(1).f_globals[RUN_KEY]
    run.results = values[0] if len(values) == 1 else values


def launch(
    chunk: Callable[[Table], Function],
    *,
    interface: int,
    source: str,
    program: bool = False,
    version: str = "5.4",
) -> None:
    """Hands over a chunk in function form."""
    run = _begin(_getframe(1), interface, source, program, version)
    if run.stage == "loading":
        run.main = chunk(run.environment)
        del run.environment  # The chunk may never use it, or may replace it.
    elif run.stage == "running":
        run.results = chunk(run.environment)(*run.arguments)
    else:
        from intopy.runtime.lua.interop.modules import bridge_of
        from intopy.runtime.lua.startup.importing import already_required, check_edits

        path, namespace = _getframe(1).f_code.co_filename, _getframe(1).f_globals

        def run_once() -> None:
            if not already_required(run, path):
                check_edits(namespace)
                run.results = chunk(run.environment)(*run.arguments)

        bridge_of(run.state).enter(run_once)


def open_face() -> Bindings:
    """Ends a chunk. Only `import` goes on, to the module's Python bindings.

    Stored files call it by this name.
    """
    frame = _getframe(1)
    run: Run = frame.f_globals[RUN_KEY]
    if run.stage != "imported":
        raise ChunkEnd
    from intopy.runtime.lua.interop.modules import Bindings, bridge_of
    from intopy.runtime.lua.startup.importing import check_edits, publish

    path, bridge = frame.f_code.co_filename, bridge_of(run.state)
    bridge.lock.hold(check_edits, frame.f_globals)
    return bridge.lock.hold(
        lambda: Bindings(publish(run, path), frame.f_globals, bridge)
    )


def _verify_program(
    name: str, environment: Table, arguments: tuple[Value, ...]
) -> None:
    from intopy.runtime.lua.startup.whole_programs import verify_assumptions

    verify_assumptions(name, environment, arguments, throw)


def _run_as_main(code: CodeType, text: str, source: str, version: Version) -> int:
    from intopy.runtime.lua.startup import program

    script = exact_source_of(code.co_filename)
    if script is None:
        return program.run_generated(
            checked_if_edited(code, text), text, source, version
        )
    chunk = ChunkInfo.for_file(f"@{from_text(script)}", code.co_filename, text)
    return program.run_ported(
        lambda state: instantiate(code, chunk, state.globals, is_main=True), script
    )


def _begin(
    frame: FrameType, interface: int, source: str, program: bool, name: str
) -> Run:
    check_interface(frame, interface, INTERFACE, source)
    if (version := VERSIONS.get(name)) is None:
        raise startup_error(frame, f"this intopy knows no version {name!r} of Lua")
    namespace = frame.f_globals
    run: Run | None = namespace.get(RUN_KEY)
    if run is not None and run.stage != "imported":
        if (running := current_state().version) is not version:
            raise ImportError(
                f"{source} was transpiled for {version.title}, but this is"
                f" {running.title}; transpile it with --lua {running.name}"
            )
        run.verify = _verify_program if program else None
        return run
    code, text = frame.f_code, ""
    # Code that the import hook has compiled comes with its sites, and has no file.
    if ORIGIN_KEY not in namespace:
        text = text_of(code.co_filename, namespace.get("__loader__"))
        if reason := why_stale(code, text, source):
            raise startup_error(frame, reason)
    if namespace.get("__name__") == "__main__":
        raise SystemExit(_run_as_main(code, text, source, version))
    from intopy.runtime.lua.startup.importing import begin_import

    state = shared_state(version)
    return state.lock.hold(begin_import, frame, text, source, program, state)
