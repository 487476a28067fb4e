"""The `io` library: opening files, and each state's default input and output."""

from __future__ import annotations

import atexit
import os
from collections.abc import Iterable
from contextlib import suppress
from errno import EINVAL
from typing import Final

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import OpenFile, State, current_state
from intopy.runtime.lua.core.values import Boolean, Function, Table, Value
from intopy.runtime.lua.core.wording import worded
from intopy.runtime.lua.library.system.file_methods import (
    CloseResult,
    Written,
    check_open_file,
    close_file,
    flush_file,
    line_reader,
    new_file_metatable,
    write_values,
)
from intopy.runtime.lua.operations.arguments import MISSING, argument_error, check_any
from intopy.runtime.lua.streams.commands import start_command
from intopy.runtime.lua.streams.handles import File, Pipe, open_files
from intopy.runtime.lua.streams.reading import Items, read_formats
from intopy.runtime.lua.streams.standard_streams import (
    StandardError,
    StandardInput,
    StandardOutput,
    flush_output,
)
from intopy.runtime.lua.streams.system import (
    Failure,
    check_c_string,
    failure,
    system_error,
    to_path,
)
from intopy.runtime.lua.streams.text_mode import HAS_TEXT_MODE
from intopy.runtime.lua.tables.raw import own_entries, raw_get, raw_set

__all__ = ["close", "flush", "lines", "popen", "read", "tmpfile", "write"]

# Keys of the registry.
_METATABLE: Final = "FILE*"
_INPUT: Final = "_IO_input"
_OUTPUT: Final = "_IO_output"

_FLAGS: Final = {
    "r": os.O_RDONLY,
    "r+": os.O_RDWR,
    "w": os.O_WRONLY | os.O_CREAT | os.O_TRUNC,
    "w+": os.O_RDWR | os.O_CREAT | os.O_TRUNC,
    "a": os.O_WRONLY | os.O_CREAT | os.O_APPEND,
    "a+": os.O_RDWR | os.O_CREAT | os.O_APPEND,
}
_ACCESS: Final = os.O_RDONLY | os.O_WRONLY | os.O_RDWR
_UNTRANSLATED: Final[int] = getattr(os, "O_BINARY", 0)
_PIPE_MODES: Final = ("r", "w", *(("rb", "rt", "wb", "wt") if HAS_TEXT_MODE else ()))


def open_standard_files(state: State, io_table: Table) -> None:
    metatable = new_file_metatable()
    if not state.version.has_attributes:
        # Its methods are in the metatable itself, which has no `__close`.
        methods = metatable["__index"]
        assert isinstance(methods, Table)
        for name, method in own_entries(methods).items():
            metatable[name] = method
        metatable["__index"], metatable["__close"] = metatable, None
    if "__name" not in state.version.table_events:
        metatable["__name"] = None
    stdin, stdout = StandardInput(metatable), StandardOutput(metatable)
    raw_set(state.registry, _METATABLE, metatable)
    raw_set(state.registry, _INPUT, stdin)
    raw_set(state.registry, _OUTPUT, stdout)
    raw_set(io_table, "stdin", stdin)
    raw_set(io_table, "stdout", stdout)
    raw_set(io_table, "stderr", StandardError(metatable))


def flush_all() -> None:
    """Writes out the state's files. Only standard output's failure is raised."""
    _flush(current_state().open_files)
    flush_output()


def _flush(files: Iterable[OpenFile]) -> None:
    for file in list(files):
        if file.is_open and file.access != os.O_RDONLY:
            with suppress(OSError):
                file.flush()


atexit.register(_flush, open_files)


def _metatable() -> Table:
    metatable = raw_get(current_state().registry, _METATABLE)
    if not isinstance(metatable, Table):
        raise library_error("the registry has no metatable for files")
    own_entries(metatable)  # Events are looked up in `hash_`.
    return metatable


def _remember(file: File) -> File:
    file.close_when_dropped_()
    open_files.add(file)
    current_state().open_files.add(file)
    return file


def _open(name: str, mode: str, is_text: bool = True) -> File:
    metatable, flags = _metatable(), _FLAGS[mode]
    descriptor = os.open(to_path(name), flags | _UNTRANSLATED, 0o666)
    if mode == "a":
        with suppress(OSError):
            os.lseek(descriptor, 0, os.SEEK_END)
    file = File(metatable, descriptor, flags & _ACCESS, is_text)
    if mode != "r" and os.isatty(descriptor):
        file.buffering = "line"
    return _remember(file)


def _open_or_raise(name: Value, mode: str) -> File:
    path = check_c_string(name, 1)
    try:
        return _open(path, mode)
    except OSError as error:
        reason = failure(error)[1]
    if current_state().version.has_bare_system_calls:
        raise argument_error(1, f"{path}: {reason}")
    raise library_error(f"cannot open file '{path}' ({reason})")


def _default_file(key: str) -> File:
    file = current_state().registry.hash_.get(key)
    if isinstance(file, File) and file.is_open:
        return file
    version, role = current_state().version, key.removeprefix("_IO_")
    raise library_error(worded(version, "default {} file is closed", role))


def _choose_default(key: str, choice: Value, mode: str) -> Value:
    registry = current_state().registry
    if isinstance(choice, (str, int, float)):
        raw_set(registry, key, _open_or_raise(choice, mode))
    elif choice is not None:
        raw_set(registry, key, check_open_file(choice))
    return raw_get(registry, key)


@builtin
def io_open(name: Value = MISSING, mode: Value = None, *_: Value) -> File | Failure:
    path = check_c_string(name, 1)
    mode = "r" if mode is None else check_c_string(mode, 2)
    if current_state().version.has_bare_system_calls:
        # C heeds only the letters that it knows.
        if mode[:1] not in _FLAGS:
            return failure(system_error(EINVAL), path)
        mode = mode[0] + "+" * ("+" in mode) + "b" * ("b" in mode)
    if mode.rstrip("b") not in _FLAGS:
        raise argument_error(2, "invalid mode")
    try:
        return _open(path, mode.rstrip("b"), is_text="b" not in mode)
    except OSError as error:
        return failure(error, path)


@builtin
def popen(command: Value = MISSING, mode: Value = None, *_: Value) -> File | Failure:
    command = check_c_string(command, 1)
    mode = "r" if mode is None else check_c_string(mode, 2)
    if mode not in _PIPE_MODES:
        raise argument_error(2, "invalid mode")
    with suppress(OSError):
        flush_all()
    try:
        return _remember(_start_pipe(_metatable(), command, mode))
    except OSError as error:
        return failure(error, command)


def _start_pipe(metatable: Table, command: str, mode: str) -> Pipe:
    ours, theirs = os.pipe()
    is_read = mode[0] == "r"
    if not is_read:
        ours, theirs = theirs, ours
    try:
        streams = (None, theirs) if is_read else (theirs, None)
        process = start_command(command, *streams)
    except OSError:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    return Pipe(metatable, ours, _FLAGS[mode[0]] & _ACCESS, "b" not in mode, process)


@builtin
def tmpfile(*_: Value) -> File | Failure:
    from tempfile import TemporaryFile

    try:
        with TemporaryFile(buffering=0) as unnamed:
            descriptor = os.dup(unnamed.fileno())
            return _remember(File(_metatable(), descriptor, os.O_RDWR, is_text=False))
    except OSError as error:
        return failure(error)


@builtin
def io_type(value: Value = MISSING, *_: Value) -> str | None:
    if isinstance(value, File):
        return "file" if value.is_open else "closed file"
    check_any(value, 1)
    return None


@builtin
def io_input(file: Value = None, *_: Value) -> Value:
    return _choose_default(_INPUT, file, "r")


@builtin
def io_output(file: Value = None, *_: Value) -> Value:
    return _choose_default(_OUTPUT, file, "w")


@builtin
def close(file: Value = MISSING, *_: Value) -> CloseResult:
    if file is MISSING:
        file = raw_get(current_state().registry, _OUTPUT)
    return close_file(check_open_file(file))


@builtin
def flush(*_: Value) -> Boolean | Failure:
    return flush_file(_default_file(_OUTPUT))


@builtin
def read(*formats: Value) -> Items:
    return read_formats(_default_file(_INPUT), formats, 1)


@builtin
def write(*values: Value) -> Written:
    return write_values(_default_file(_OUTPUT), values, 1)


@builtin
def lines(
    name: Value = None, *formats: Value
) -> Function | tuple[Function, None, None, File]:
    if name is None:
        file = check_open_file(raw_get(current_state().registry, _INPUT))
        return line_reader(file, formats, closes=False)
    file = _open_or_raise(name, "r")
    reader = line_reader(file, formats, closes=True)
    return (
        (reader, None, None, file) if current_state().version.has_attributes else reader
    )
