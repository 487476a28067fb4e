"""Running a chunk for Python's `import`, and sharing its module with `require`."""

from __future__ import annotations

import os
from types import CodeType, FrameType
from typing import Any, Final

from intopy.runtime.generated import ORIGIN_KEY, Origin
from intopy.runtime.lua.core.errors import LuaError
from intopy.runtime.lua.core.stack import CHUNK_KEY, ChunkInfo
from intopy.runtime.lua.core.state import State, active_state
from intopy.runtime.lua.core.values import Table, Value, from_text
from intopy.runtime.lua.loader.chunks import (
    RUN_KEY,
    Run,
    prepare_code,
)
from intopy.runtime.lua.loader.edited_files import checked_if_edited
from intopy.runtime.lua.loader.ported_files import IMPORT_ARGUMENTS, exact_source_of
from intopy.runtime.lua.operations.calls import first, spread
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.startup.opening import library_of, opened
from intopy.runtime.lua.startup.whole_programs import verify_assumptions
from intopy.runtime.lua.streams.system import from_path

# The global that holds an edited module's checked code, until `check_edits` runs.
_CHECKED_KEY: Final = "__lua_checked__"


def begin_import(
    frame: FrameType, text: str, source: str, program: bool, state: State
) -> Run:
    namespace, path = frame.f_globals, frame.f_code.co_filename
    ported = exact_source_of(path)
    opened(state)
    if ported is None:
        arguments = _locate(namespace, path, text, source, state)
    else:
        arguments = _locate_ported(namespace, path, text, ported)
    run = Run("imported", state.globals, arguments)
    run.state = state
    if program:
        outer = active_state.set(state)
        try:
            verify_assumptions(source, run.environment, run.arguments, ImportError)
        finally:
            active_state.reset(outer)
    prepare_code(frame.f_code, state)
    checked = frame.f_code if ported else checked_if_edited(frame.f_code, text)
    if checked is not frame.f_code:
        prepare_code(checked, state)
        namespace[_CHECKED_KEY] = checked
    namespace[RUN_KEY] = run
    return run


def _locate_ported(
    namespace: dict[str, Any], path: str, text: str, file: str
) -> tuple[Value, ...]:
    """As `_locate`, for an exact module of a port, which goes by its Lua name."""
    file_name = from_text(f"./{file}")
    namespace[CHUNK_KEY] = ChunkInfo.for_file(f"@{file_name}", path, text)
    name = os.path.splitext(file)[0].removesuffix("/init").replace("/", ".")
    return IMPORT_ARGUMENTS.get(file, (from_text(name), file_name))


def _locate(
    namespace: dict[str, Any], path: str, text: str, source: str, state: State
) -> tuple[Value, ...]:
    """Names a module's chunk, and gives its arguments as `require` would pass them."""
    *packages, last = namespace.get("__name__", "").split(".")
    stems = [os.path.splitext(source)[0]]
    if stems == ["init"] and "__path__" in namespace:
        packages, stems = [*packages, last], []
    # Only a source that the import hook has compiled comes with its origin.
    origin: Origin | None = namespace.get(ORIGIN_KEY)
    # `require` looks for generated files in each folder from this one up to the root of
    # its package, since any of them may be where a source tree was transpiled to.
    folder = os.path.abspath(path)
    for _ in range(len(packages) + 1 if "__file__" in namespace else 0):
        folder = os.path.dirname(folder)
        if origin is None:
            if folder in state.generated_roots:
                state.generated_roots.remove(folder)
            state.generated_roots.insert(0, folder)
    name = from_text(".".join([*packages, *stems]))
    if origin is None:
        file_name = from_text(os.sep.join([".", *packages, source]))
        namespace[CHUNK_KEY] = ChunkInfo.for_file(f"@{file_name}", path, text)
    else:
        file_name = from_path(origin.name)
        namespace[CHUNK_KEY] = ChunkInfo(f"@{file_name}", origin.encoded_sites())
        _search_first(state, from_path(folder))
    return name, file_name


def check_edits(namespace: dict[str, object]) -> None:
    """Adds the checks of `edited_code` to an imported file that has been edited.

    Its top level was already running, and so had none. Its functions get their checked
    code here, and what the top level has stored is converted.
    """
    checked, run = namespace.pop(_CHECKED_KEY, None), namespace[RUN_KEY]
    if isinstance(checked, CodeType) and isinstance(run, Run):
        from intopy.runtime.lua.loader.edited_code import replace_functions
        from intopy.runtime.lua.loader.edited_values import convert_tables, lua_results

        replace_functions(namespace, checked)
        try:
            run.results = lua_results(run.results)
            convert_tables([*spread(run.results), *namespace.values()])
        except LuaError as error:
            if isinstance(error.value, str):
                # The message's position is the end of the chunk, which is not where the
                # edit is.
                reason = "a Python " + error.value.partition("a Python ")[2]
                error.value = f"{from_text(checked.co_filename)}: {reason}"
            raise


def _search_first(state: State, folder: str) -> None:
    templates = f"{folder}{os.sep}?.lua;{folder}{os.sep}?{os.sep}init.lua;"
    path = state.package["path"]
    if isinstance(path, str):
        state.package["path"] = templates + path.replace(templates, "")


def already_required(run: Run, path: str) -> Value:
    """The module, if Lua code has required this very file before any import of it."""
    name = str(run.arguments[0])
    if run.state.module_files.get(name) != os.path.abspath(path):
        return None
    return index(run.state.registry["_LOADED"], name)


def _exports(run: Run) -> Value:
    """What the chunk has returned, or else the table that `module` has made for it."""
    result = first(run.results)
    if result is None and run.state.version.has_function_environments:
        made = index(run.state.registry["_LOADED"], first(run.arguments))
        return made if isinstance(made, Table) else None
    return result


def publish(run: Run, path: str) -> Value:
    """Records the chunk's result in `package.loaded`, and returns it."""
    if exact_source_of(path) in IMPORT_ARGUMENTS:
        return _exports(run)  # Lua asked for it, and `require` will record it.
    name = str(run.arguments[0])
    exports = already_required(run, path) or _exports(run)
    run.state.module_files.pop(name, None)
    if name not in library_of(run.state.version) and exports is not None:
        store(run.state.registry["_LOADED"], name, exports)
    return exports
