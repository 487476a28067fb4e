"""Python's callables as Lua's functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.face.crossing import inward
from intopy.runtime.lua.face.proxies import Dynamic
from intopy.runtime.lua.stack import builtin
from intopy.runtime.lua.state import active_state, current_state
from intopy.runtime.lua.values import Function, Results, false, true

if TYPE_CHECKING:
    from intopy.runtime.lua.face.bridge import Bridge

_ABSENT: Final = object()


def callback(bridge: Bridge, target: Callable[..., object]) -> Function:
    """Short calls and usual values are spelled out, which halves their time.

    While `busy` is raised, a call back into Lua goes behind a barrier.
    """

    @builtin
    def python_function(
        first: Dynamic = _ABSENT, second: Dynamic = _ABSENT, /, *rest: Dynamic
    ) -> Results:
        bridge.busy += 1
        try:
            if second is _ABSENT:
                if (
                    type(first) is int
                    or type(first) is float
                    or (type(first) is str and first.isascii() and bridge.encoding)
                ):
                    result = target(first)
                elif first is _ABSENT:
                    result = target()
                else:
                    result = target(bridge.to_python(first))
            else:
                if type(first) is int or type(first) is float:
                    pass
                elif not (type(first) is str and first.isascii() and bridge.encoding):
                    first = bridge.to_python(first)
                if type(second) is int or type(second) is float:
                    pass
                elif not (type(second) is str and second.isascii() and bridge.encoding):
                    second = bridge.to_python(second)
                if not rest:
                    result = target(first, second)
                else:
                    for each in rest:
                        if type(each) is not int and type(each) is not float:
                            rest = tuple(map(bridge.to_python, rest))
                            break
                    result = target(first, second, *rest)
            if result is None or type(result) is float:
                return result
            if type(result) is int and result >= -0x3FFF_FFFF and result <= 0x3FFF_FFFF:
                return result
            if type(result) is str and result.isascii():
                return result
            if type(result) is bool:
                return true if result else false
            if type(result) is tuple and bridge.unpacks_tuples:
                return bridge.all_to_lua(result)
            return bridge.to_lua(result)
        except Exception as error:
            failure = error
        finally:
            bridge.busy -= 1
            # Reloading a generated module makes the default state the current one.
            if current_state() is not bridge.state:
                active_state.set(bridge.state)
        raise inward(bridge, failure)

    python_function.__dict__["in_python_"] = target
    return python_function
