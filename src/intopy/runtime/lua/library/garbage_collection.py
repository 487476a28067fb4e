"""`collectgarbage`."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.collector.pacing import Collector, collector_of
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Boolean, Value, boolean
from intopy.runtime.lua.library.options import check_option
from intopy.runtime.lua.operations.arguments import check_integer

__all__ = ["collectgarbage"]

# With the number of integers that each takes.
_OPTIONS: Final = {
    **dict.fromkeys(("collect", "count", "stop", "restart", "isrunning"), 0),
    **dict.fromkeys(("step", "setpause", "setstepmul"), 1),
    "generational": 2,
    "incremental": 3,
}


@builtin
def collectgarbage(
    option: Value = None, *arguments: Value
) -> int | float | str | Boolean | None:
    option = "collect" if option is None else check_option(option, 1, _OPTIONS)
    numbers = [0, 0, 0]
    for offset, argument in enumerate(arguments[: _OPTIONS[option]]):
        if argument is not None:
            numbers[offset] = check_integer(argument, offset + 2)
    collector = collector_of(current_state())
    if collector.is_busy:
        return None
    if option == "count":
        return collector.gauge.read() / 1024
    if option == "step":
        return boolean(collector.step(numbers[0]))
    if option == "isrunning":
        return boolean(collector.is_running)
    if option in collector.parameters:
        return _set_parameter(collector, option, numbers[0])
    if option in ("incremental", "generational"):
        for name, number in zip(collector.parameters, numbers, strict=False):
            if number and option == "incremental":
                _set_parameter(collector, name, number)
        previous, collector.mode = collector.mode, option
        return previous
    if option == "collect":
        collector.collect()
    else:
        collector.is_running = option == "restart"
    return 0


def _set_parameter(collector: Collector, name: str, number: int) -> int:
    """Gives the previous value. Lua keeps a quarter of each, in one byte."""
    previous = collector.parameters[name]
    collector.parameters[name] = int(number / 4) % 256 * 4
    return previous
