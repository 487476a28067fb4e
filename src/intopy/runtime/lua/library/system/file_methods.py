"""The methods and metamethods of file handles."""

from __future__ import annotations

import os
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Boolean, Function, Table, Value, true
from intopy.runtime.lua.library.options import check_option
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    address_of,
    argument_error,
    as_result,
    check_integer,
    check_string,
    number_text,
    type_error,
)
from intopy.runtime.lua.streams.commands import Termination
from intopy.runtime.lua.streams.handles import File, Pipe
from intopy.runtime.lua.streams.reading import Items, read_formats
from intopy.runtime.lua.streams.standard_streams import StandardFile
from intopy.runtime.lua.streams.system import Failure, failure
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import own_entries

Written: TypeAlias = File | Boolean | Failure | tuple[None, str, int, int]
CloseResult: TypeAlias = Boolean | Termination | tuple[None, str]

_MOST_LINE_FORMATS: Final = 250
_WHENCE: Final = {"set": os.SEEK_SET, "cur": os.SEEK_CUR, "end": os.SEEK_END}


def new_file_metatable() -> Table:
    methods = new_table(
        read=read,
        write=write,
        lines=lines,
        flush=flush,
        seek=seek,
        close=close,
        setvbuf=setvbuf,
    )
    metatable = new_table(
        __name="FILE*",
        __index=methods,
        __gc=_release,
        __close=_release,
        __tostring=_describe,
    )
    own_entries(methods)
    own_entries(metatable)
    return metatable


def check_open_file(value: Value) -> File:
    if isinstance(value, File) and value.is_open:
        return value
    raise _unusable(value)


def _unusable(value: Value) -> LuaError:
    if isinstance(value, File):
        return library_error("attempt to use a closed file")
    return type_error(1, "FILE*", value)


def close_file(file: File) -> CloseResult:
    try:
        result = file.close()
    except OSError as error:
        return failure(error)
    is_bare = isinstance(file, Pipe) and current_state().version.has_bare_system_calls
    return true if is_bare else result


def flush_file(file: File) -> Boolean | Failure:
    try:
        file.flush()
    except OSError as error:
        return _write_failure(file, error)
    return true


def write_values(file: File, values: tuple[Value, ...], first: int) -> Written:
    position = first
    try:
        for value in values:
            if type(value) is str:
                file.write(value)
            elif type(value) is int:
                file.write(f"{value}")
            elif type(value) is float:
                text = number_text(value)
                keeps_point = current_state().version.writes_as_text
                file.write(text if keeps_point else text.removesuffix(".0"))
            else:
                file.write(check_string(value, position))
            position += 1
    except OSError as error:
        if not current_state().version.writes_as_text:
            return _write_failure(file, error)
        written = values[: position - first]
        return *_write_failure(file, error), sum(
            len(check_string(it, 1)) for it in written
        )
    return true if file.confirms_writes_ else file


def _write_failure(file: File, error: OSError) -> Failure:
    # SIGPIPE would have ended Lua here, and few programs check what `write` returns.
    if isinstance(error, BrokenPipeError) and isinstance(file, StandardFile):
        raise error
    return failure(error)


def line_reader(file: File, formats: tuple[Value, ...], closes: bool) -> Function:
    if not current_state().version.has_line_formats:
        formats = ()
    if len(formats) > _MOST_LINE_FORMATS:
        raise argument_error(_MOST_LINE_FORMATS + 2, "too many arguments")

    @builtin
    def next_line(*_: Value) -> Items:
        if not file.is_open:
            raise library_error("file is already closed")
        items = read_formats(file, formats, 2)
        if items is None:
            if closes:
                file.discard()
            return ()
        if type(items) is tuple and items[0] is None:
            raise library_error(str(items[1]))
        return items

    return next_line


@builtin
def read(file: Value = MISSING, *formats: Value) -> Items:
    return read_formats(check_open_file(file), formats, 2)


@builtin
def write(file: Value = MISSING, *values: Value) -> Written:
    return write_values(check_open_file(file), values, 2)


@builtin
def lines(file: Value = MISSING, *formats: Value) -> Function:
    return line_reader(check_open_file(file), formats, closes=False)


@builtin
def flush(file: Value = MISSING, *_: Value) -> Boolean | Failure:
    return flush_file(check_open_file(file))


@builtin
def close(file: Value = MISSING, *_: Value) -> CloseResult:
    return close_file(check_open_file(file))


@builtin
def seek(
    file: Value = MISSING, whence: Value = None, offset: Value = None, *_: Value
) -> int | float | Failure:
    file = check_open_file(file)
    origin = _WHENCE[check_option("cur" if whence is None else whence, 2, _WHENCE)]
    try:
        distance = 0 if offset is None else check_integer(offset, 3)
        return as_result(file.seek(distance, origin))
    except OSError as error:
        return _write_failure(file, error)


@builtin
def setvbuf(
    file: Value = MISSING, mode: Value = MISSING, size: Value = None, *_: Value
) -> Boolean | Failure:
    file = check_open_file(file)
    buffering = check_option(mode, 2, ("no", "full", "line"))
    if size is not None:
        check_integer(size, 3)
    file.buffering = buffering
    return flush_file(file) if buffering == "no" else true


@builtin
def _release(file: Value = MISSING, *_: Value) -> tuple[()]:
    if not isinstance(file, File):
        raise _unusable(file)
    file.discard()
    return ()


@builtin
def _describe(file: Value = MISSING, *_: Value) -> str:
    if not isinstance(file, File):
        raise _unusable(file)
    return f"file ({address_of(file) if file.is_open else 'closed'})"
