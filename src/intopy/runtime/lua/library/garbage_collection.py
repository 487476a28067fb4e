"""`collectgarbage`."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.collector.pacing import Collector, collector_of
from intopy.runtime.lua.core.errors import throw
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Boolean, Results, Value, boolean, false
from intopy.runtime.lua.library.options import check_option
from intopy.runtime.lua.operations.arguments import MISSING, check_integer

__all__ = ["collectgarbage"]

# With the number of integers that each takes.
_OPTIONS: Final = {
    **dict.fromkeys(("collect", "count", "stop", "restart", "isrunning"), 0),
    **dict.fromkeys(("step", "setpause", "setstepmul"), 1),
    "generational": 2,
    "incremental": 3,
}
_COMMON_OPTIONS: Final = ("collect", "count", "stop", "restart", "step")
# What "param" reads and sets, with their first values.
_PARAMETERS: Final = {
    "minormul": 20,
    "majorminor": 50,
    "minormajor": 68,
    "pause": 250,
    "stepmul": 200,
    "stepsize": 9600,
}
_LEAST_MULTIPLIER: Final = 40


@builtin
def collectgarbage(
    option: Value = None, *arguments: Value
) -> int | float | str | Boolean | None:
    state = current_state()
    version = state.version
    options = (*_COMMON_OPTIONS, *version.collector_options.split())
    option = "collect" if option is None else check_option(option, 1, options)
    if option == "param":
        return _use_parameter(collector_of(state), *arguments)
    if not version.has_warnings:
        size = arguments[0] if arguments else None
        number = 0 if size is None else check_integer(size, 2)
        return _control_older(collector_of(state), option, number)
    count = 0 if "param" in options and option != "step" else _OPTIONS[option]
    numbers = [0, 0, 0]
    for offset, argument in enumerate(arguments[:count]):
        if argument is not None:
            numbers[offset] = check_integer(argument, offset + 2)
    collector = collector_of(state)
    return None if collector.is_busy else _control(collector, option, numbers)


def collectgarbage_with_bytes(*arguments: Value) -> Results:
    """Its count has a second result: the bytes beyond the last whole kilobyte."""
    result = collectgarbage(*arguments)
    return (result, int(result * 1024) % 1024) if type(result) is float else result


def _control(
    collector: Collector, option: str, numbers: list[int]
) -> int | float | str | Boolean:
    if option == "count":
        return collector.gauge.read() / 1024
    if option == "step":
        return boolean(collector.step(numbers[0]))
    if option == "isrunning":
        return boolean(collector.is_running)
    if option in ("setpause", "setstepmul"):
        return _set_parameter(collector, option, numbers[0])
    if option in ("incremental", "generational"):
        for name, number in zip(("setpause", "setstepmul"), numbers, strict=False):
            if number and option == "incremental":
                _set_parameter(collector, name, number)
        previous, collector.mode = collector.mode, option
        return previous
    if option == "collect":
        collector.collect()
    else:
        collector.is_running = option == "restart"
    return 0


def _control_older(
    collector: Collector, option: str, number: int
) -> int | float | str | Boolean:
    """It answers inside a finalizer too, and raises the error of one."""
    if option.startswith("set"):
        previous = collector.parameters.get(option, 200)
        if option == "setstepmul" and current_state().version.has_integers:
            number = max(number, _LEAST_MULTIPLIER)
        collector.parameters[option] = number
        return previous
    if option in ("incremental", "generational"):
        return 0
    if collector.is_busy and option in ("collect", "step"):
        return 0 if option == "collect" else false
    result = _control(collector, option, [number])
    if option in ("collect", "step") and collector.failure is not None:
        failure, collector.failure = collector.failure, None
        raise throw(failure)
    return result


def _use_parameter(
    collector: Collector, name: Value = MISSING, value: Value = None, *_: Value
) -> int:
    """Gives the previous value. Lua keeps each in 128ths, to five significant bits."""
    name = check_option(name, 2, _PARAMETERS)
    percent = -1 if value is None else check_integer(value, 3)
    previous = collector.parameters.get(name, _PARAMETERS[name])
    if percent >= 0:
        scaled = min(-(-percent * 128 // 100), 0x1F << 14)
        dropped = max(scaled.bit_length() - 5, 0)
        collector.parameters[name] = (scaled >> dropped << dropped) * 100 // 128
    return previous


def _set_parameter(collector: Collector, name: str, number: int) -> int:
    """Gives the previous value. Lua keeps a quarter of each, in one byte."""
    previous = collector.parameters.get(name, 200 if name == "setpause" else 100)
    collector.parameters[name] = int(number / 4) % 256 * 4
    return previous
