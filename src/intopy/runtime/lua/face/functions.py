"""Each language's functions as the other's.

Both are plain closures that spell out the short calls: an object with `__call__`, or a
call with a star, would take twice as long.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.face.crossing import LUA_FAILURES, inward, outward
from intopy.runtime.lua.face.proxies import Dynamic, start_coroutine
from intopy.runtime.lua.stack import builtin
from intopy.runtime.lua.state import active_state, current_state
from intopy.runtime.lua.values import Function, Results

if TYPE_CHECKING:
    from intopy.runtime.lua.face.bridge import Bridge

_ABSENT: Final = object()


def entrance(bridge: Bridge, function: Function) -> Callable[..., object]:
    """A Lua function as a Python one."""
    state, to_lua, absent = bridge.state, bridge.to_lua, _ABSENT

    def lua_function(
        first: Dynamic = absent, second: Dynamic = absent, /, *rest: object
    ) -> object:
        if bridge.busy or current_state() is not state:
            given = () if first is absent else (first,)
            return bridge.call(
                function, given if second is absent else (first, second, *rest)
            )
        try:
            if first is absent:
                results = function()
            elif second is absent:
                # Python compares integers of one digit fastest.
                if type(first) is not int or not 0 <= first < 0x3FFF_FFFF:
                    first = to_lua(first)
                results = function(first)
            elif rest or first is second:
                results = function(*bridge.all_to_lua((first, second, *rest)))
            else:
                if type(first) is not int or not 0 <= first < 0x3FFF_FFFF:
                    first = to_lua(first)
                if type(second) is not int or not 0 <= second < 0x3FFF_FFFF:
                    second = to_lua(second)
                results = function(first, second)
        except LUA_FAILURES as error:
            failure = outward(bridge, error)
        else:
            if type(results) is int or type(results) is float:
                return results
            if type(results) is tuple:
                return bridge.results(results)
            return bridge.to_python(results)  # type: ignore[arg-type]  # as in `first`
        raise failure

    lua_function.__dict__.update(
        in_lua=(bridge, function, lua_function.__code__),
        coroutine=partial(start_coroutine, bridge, function),
    )
    return lua_function


def lua_function_of(bridge: Bridge | None, candidate: object) -> Function | None:
    """Undoes `entrance`, of this bridge or of any."""
    if type(candidate) is not FunctionType or "in_lua" not in candidate.__dict__:
        return None
    function: Function
    owner, function, code = candidate.__dict__["in_lua"]
    # `functools.wraps` copies the attribute to other functions.
    return function if code is candidate.__code__ and bridge in (owner, None) else None


def callback(bridge: Bridge, target: Callable[..., object]) -> Function:
    """A Python callable as a Lua function.

    While `busy` is raised, a call back into Lua goes behind a barrier.
    """
    state, to_python, absent = bridge.state, bridge.to_python, _ABSENT

    @builtin
    def python_function(
        first: Dynamic = absent, second: Dynamic = absent, /, *rest: Dynamic
    ) -> Results:
        bridge.busy += 1
        try:
            if first is absent:
                result = target()
            elif second is absent:
                result = target(first if type(first) is int else to_python(first))
            elif rest:
                result = target(*map(to_python, (first, second, *rest)))
            else:
                result = target(
                    first if type(first) is int else to_python(first),
                    second if type(second) is int else to_python(second),
                )
            if type(result) is int and 0 <= result < 0x3FFF_FFFF:
                return result
            if type(result) is tuple and bridge.unpacks_tuples:
                return tuple(bridge.all_to_lua(result))
            return bridge.to_lua(result)
        except Exception as error:
            failure = error
        finally:
            bridge.busy -= 1
            # Importing a generated module makes the default state the current one.
            if current_state() is not state:
                active_state.set(state)
        raise inward(bridge, failure)

    python_function.__dict__["in_python"] = target
    return python_function
