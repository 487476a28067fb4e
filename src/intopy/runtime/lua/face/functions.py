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
from intopy.runtime.lua.stack import CHUNK_KEY, builtin
from intopy.runtime.lua.state import active_state, current_state
from intopy.runtime.lua.values import Function, Results

if TYPE_CHECKING:
    from intopy.runtime.lua.face.bridge import Bridge

_ABSENT: Final = object()
# `inspect.CO_VARARGS`, which is slow to import.
_HAS_STAR: Final = 4


def entrance(bridge: Bridge, function: FunctionType) -> Callable[..., object]:
    """A Lua function as a Python one."""

    def lua_function(*arguments: Dynamic) -> object:
        if bridge.busy or current_state() is not bridge.state:
            return bridge.call(function, arguments)
        try:
            for each in arguments:
                if type(each) is int and each >= 0 and each < 0x3FFF_FFFF:
                    continue
                if type(each) is not float and not (
                    type(each) is str and each.isascii()
                ):
                    results = function(*bridge.all_to_lua(arguments))
                    break
            else:
                results = function(*arguments)
        except LUA_FAILURES as error:
            failure = outward(bridge, error)
        else:
            return results if type(results) is int else bridge.results(results)
        raise failure

    made = _short_entrance(bridge, function) if _is_short(function) else lua_function
    made.__dict__.update(
        in_lua=(bridge, function, made.__code__),
        coroutine=partial(start_coroutine, bridge, function),
    )
    return made


def _is_short(function: FunctionType) -> bool:
    """Whether it takes at most two arguments, and can't tell nil from none."""
    code = function.__code__
    rest = code.co_varnames[code.co_argcount : code.co_argcount + 1]
    is_fixed = bool(code.co_flags & _HAS_STAR) and rest in (("_",), ("_unused",))
    return is_fixed and code.co_argcount <= 2 and CHUNK_KEY in function.__globals__


def _short_entrance(bridge: Bridge, function: Function) -> Callable[..., object]:
    state = bridge.state

    def lua_function(
        first: Dynamic = None, second: Dynamic = None, /, *_: object
    ) -> object:
        if bridge.busy or current_state() is not state:
            return bridge.call(function, (first, second))
        try:
            # Python compares integers of one digit fastest.
            if type(first) is int and first >= 0 and first < 0x3FFF_FFFF:
                pass
            elif type(first) is not str or not first.isascii():
                if first is second:
                    return bridge.call_inside(function, (first, second))
                first = bridge.to_lua(first)
            if second is None:
                results: Dynamic = function(first)
            elif type(second) is int and second >= 0 and second < 0x3FFF_FFFF:
                results = function(first, second)
            else:
                results = function(first, bridge.to_lua(second))
        except LUA_FAILURES as error:
            failure = outward(bridge, error)
        else:
            if type(results) is int or type(results) is float or results is None:
                return results
            if type(results) is str and results.isascii() and bridge.encoding:
                return results
            return bridge.results(results)
        raise failure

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
