"""What a generated module calls to become a chunk, however Python came to run it."""

from __future__ import annotations

import os
from collections.abc import Callable
from sys import _getframe
from types import FrameType
from typing import Final

from intopy.runtime.generated import check_interface
from intopy.runtime.lua.chunks import (
    RUN_KEY,
    ModuleForm,
    Run,
    declare_names,
    verify_assumptions,
)
from intopy.runtime.lua.stack import CHUNK_KEY, ChunkInfo
from intopy.runtime.lua.values import Function, Table, Value, from_text

# Changes whenever files generated earlier would no longer run correctly.
INTERFACE: Final = 1


def start(*, interface: int, source: str, program: bool = False) -> Table:
    """Begins a chunk in module form, and gives its `_ENV`."""
    run = _begin(_getframe(1), interface, source, program)
    if run.stage == "loading":
        raise ModuleForm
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
) -> None:
    """Hands over a chunk in function form."""
    run = _begin(_getframe(1), interface, source, program)
    if run.stage == "loading":
        run.main = chunk(run.environment)
        del run.environment  # The chunk may never use it, or may replace it.
    else:
        run.results = chunk(run.environment)(*run.arguments)


def _begin(frame: FrameType, interface: int, source: str, program: bool) -> Run:
    check_interface(frame, interface, INTERFACE, source)
    namespace = frame.f_globals
    run: Run | None = namespace.get(RUN_KEY)
    if run is not None and run.stage != "imported":
        run.is_program = program
        return run
    if namespace.get("__name__") == "__main__":
        from intopy.runtime.lua.program import run_generated

        raise SystemExit(run_generated(frame.f_code, source))
    return _begin_import(frame, source, program)


def _begin_import(frame: FrameType, source: str, program: bool) -> Run:
    from intopy.runtime.lua.opening import default_state

    namespace, path = frame.f_globals, frame.f_code.co_filename
    state = default_state()
    packages = namespace.get("__name__", "").split(".")[:-1]
    # Any folder from the root that its name implies down to its own may be the mirror.
    folder = os.path.abspath(path)
    for _ in range(len(packages) + 1 if "__file__" in namespace else 0):
        folder = os.path.dirname(folder)
        if folder in state.generated_roots:
            state.generated_roots.remove(folder)
        state.generated_roots.insert(0, folder)
    # As `require` would give them.
    name = from_text(".".join([*packages, os.path.splitext(source)[0]]))
    file_name = from_text("/".join([".", *packages, source]))
    run = Run("imported", state.globals, (name, file_name))
    if program:
        verify_assumptions(source, run.environment, run.arguments, ImportError)
    declare_names(frame.f_code)
    namespace[RUN_KEY] = run
    namespace[CHUNK_KEY] = ChunkInfo.for_file(f"@{file_name}", path)
    return run
