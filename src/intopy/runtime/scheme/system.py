"""Files, the process and time."""

from __future__ import annotations

import atexit
import os
import sys
import time
from typing import Final, NoReturn
from weakref import WeakSet

from intopy.runtime.main_program import exit_status
from intopy.runtime.scheme.control import leave_all_extents, parameterize
from intopy.runtime.scheme.ports import (
    BinaryInputPort,
    BinaryOutputPort,
    Port,
    TextualInputPort,
    TextualOutputPort,
    call_with_port,
    current_input_port,
    current_output_port,
    file_error,
)
from intopy.runtime.scheme.values import (
    Nil,
    Pair,
    String,
    Value,
    as_procedure,
    as_text,
    cons,
    symbol,
    to_list,
)

FEATURES: Final = (
    "r7rs",
    "intopy",
    "exact-closed",
    "exact-complex",
    "ieee-float",
    "full-unicode",
    "ratios",
    "srfi-1",
    "srfi-69",
)

_output_files: Final[WeakSet[Port]] = WeakSet()


@atexit.register
def _close_output_files() -> None:
    for port in list(_output_files):
        port.close()


def file_bytes(name: Value) -> bytes:
    try:
        with open(as_text(name), "rb") as file:
            return file.read()
    except (OSError, ValueError) as error:
        file_error(error, name)


def open_input_file(name: Value) -> Value:
    return TextualInputPort(file_bytes(name).decode("utf-8", "surrogateescape"))


def open_binary_input_file(name: Value) -> Value:
    return BinaryInputPort(file_bytes(name))


def _create(name: Value, is_binary: bool) -> Port:
    from io import TextIOWrapper

    try:
        stream = open(as_text(name), "wb")  # noqa: SIM115
    except (OSError, ValueError) as error:
        file_error(error, name)
    port = (
        BinaryOutputPort(stream)
        if is_binary
        else TextualOutputPort(TextIOWrapper(stream, "utf-8", "surrogateescape", ""))
    )
    _output_files.add(port)
    return port


def open_output_file(name: Value) -> Value:
    return _create(name, False)


def open_binary_output_file(name: Value) -> Value:
    return _create(name, True)


def call_with_input_file(name: Value, function: Value) -> Value:
    return call_with_port(open_input_file(name), function)


def call_with_output_file(name: Value, function: Value) -> Value:
    return call_with_port(open_output_file(name), function)


def with_input_from_file(name: Value, thunk: Value) -> Value:
    return call_with_input_file(
        name, lambda port: parameterize(as_procedure(thunk), current_input_port, port)
    )


def with_output_to_file(name: Value, thunk: Value) -> Value:
    return call_with_output_file(
        name, lambda port: parameterize(as_procedure(thunk), current_output_port, port)
    )


def is_file_exists(name: Value) -> bool:
    return os.path.exists(as_text(name))


def delete_file(name: Value) -> None:
    try:
        os.unlink(as_text(name))
    except (OSError, ValueError) as error:
        file_error(error, name)


def command_line() -> Pair | Nil:
    return to_list(list(map(String, sys.argv)))


def emergency_exit(status: Value = True) -> NoReturn:
    raise SystemExit(
        exit_status(status) if type(status) is int else int(status is False)
    )


def exit_(status: Value = True) -> Value:
    return leave_all_extents(lambda: emergency_exit(status))


def get_environment_variable(name: Value) -> Value:
    value = os.environ.get(as_text(name))
    return False if value is None else String(value)


def get_environment_variables() -> Pair | Nil:
    return to_list([cons(*map(String, item)) for item in os.environ.items()])


def current_second() -> float:
    return time.time()


def current_jiffy() -> int:
    return time.perf_counter_ns() // 1000


def jiffies_per_second() -> int:
    return 1_000_000


def features() -> Pair | Nil:
    return to_list(list(map(symbol, FEATURES)))
