"""Lua's functions as Python's.

A crossing is only as quick as its simplest form: a plain function, with a parameter for
each of Lua's, that calls no helper for the usual values. So one text is filled in for
each number of parameters, as `dataclasses` does for `__init__`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Final

from intopy.runtime.lua.face.crossing import LUA_FAILURES, outward
from intopy.runtime.lua.face.proxies import LuaTable, start_coroutine
from intopy.runtime.lua.stack import CHUNK_KEY
from intopy.runtime.lua.state import current_state
from intopy.runtime.lua.values import Function, false, true

if TYPE_CHECKING:
    from intopy.runtime.lua.face.bridge import Bridge

# `inspect.CO_VARARGS`, which is slow to import.
_HAS_STAR: Final = 4
_MOST_PARAMETERS: Final = 8

_FIXED: Final = """
def lua_function({parameters}*_):
    if bridge.busy or current_state() is not state:
        return bridge.call(function, ({arguments}))
    made = None{conversions}
    try:
        results = function({arguments})
"""
# Python compares integers of one digit fastest.
_CONVERSION: Final = """
    if not (
        (type(X) is int and X >= -0x3FFF_FFFF and X <= 0x3FFF_FFFF)
        or type(X) is float
        or (type(X) is str and X.isascii())
        or X is None
    ):
        if type(X) is LuaTable and X._bridge is bridge:
            X = X._value
        else:
            X = bridge.to_lua(X, made := made or {})"""
_VARIABLE: Final = """
def lua_function(*arguments):
    if bridge.busy or current_state() is not state:
        return bridge.call(function, arguments)
    for each in arguments:
        if type(each) is int and each <= 0x3FFF_FFFF and each >= -0x3FFF_FFFF:
            continue
        if not (type(each) is float or (type(each) is str and each.isascii())):
            arguments = bridge.all_to_lua(arguments)
            break
    try:
        results = function(*arguments)
"""
_ENDING: Final = """
    except LUA_FAILURES as error:
        failure = outward(bridge, error)
    else:
        if type(results) is int or type(results) is float or results is None:
            return results
        if type(results) is text and results.isascii():
            return results
        if type(results) is tuple and len(results) == 2:
            a, b = results
            if type(a) is int or type(a) is float or (type(a) is text and a.isascii()):
                if type(b) is int or type(b) is float:
                    return results
                if type(b) is text and b.isascii():
                    return results
        elif results is true or results is false:
            return results is true
        return bridge.results(results)
    raise failure
"""
_NAMES: Final[dict[str, object]] = {
    "__name__": __name__,
    "LUA_FAILURES": LUA_FAILURES,
    "LuaTable": LuaTable,
    "current_state": current_state,
    "false": false,
    "outward": outward,
    "true": true,
    # Python finds a global a little sooner than a builtin.
    **{kind.__name__: kind for kind in (type, int, float, str, tuple)},
}


@cache
def _code(count: int | None) -> CodeType:
    head = _VARIABLE
    if count is not None:
        names = [f"argument_{place + 1}" for place in range(count)]
        arguments = "".join(f"{name}, " for name in names)
        head = _FIXED.format(
            parameters=arguments and f"{arguments}/, ",
            arguments=arguments,
            conversions="".join(_CONVERSION.replace("X", name) for name in names),
        )
    module = compile(head + _ENDING, "<call into Lua>", "exec")
    return next(each for each in module.co_consts if type(each) is CodeType)


def entrance(bridge: Bridge, function: FunctionType) -> Callable[..., object]:
    count = _fixed_count(function)
    names = dict(_NAMES, bridge=bridge, state=bridge.state, function=function)
    names["text"] = str if bridge.encoding else None
    # Code adapts to its globals and callees, so each entrance has its own.
    made = FunctionType(_code(count).replace(), names, None, (None,) * (count or 0))
    made.__dict__.update(
        in_lua=(bridge, function, made.__code__),
        coroutine=partial(start_coroutine, bridge, function),
    )
    return made


def _fixed_count(function: FunctionType) -> int | None:
    """How many arguments it takes, if they are few and it can't tell nil from none."""
    code = function.__code__
    count = code.co_argcount
    if count > _MOST_PARAMETERS or CHUNK_KEY not in function.__globals__:
        return None
    ignores_the_rest = code.co_varnames[count : count + 1] in (("_",), ("_unused",))
    has_star = code.co_flags & _HAS_STAR and not code.co_kwonlyargcount
    return count if has_star and ignores_the_rest else None


def lua_function_of(bridge: Bridge | None, candidate: object) -> Function | None:
    """Undoes `entrance`, of this bridge or of any."""
    if type(candidate) is not FunctionType or "in_lua" not in candidate.__dict__:
        return None
    function: Function
    owner, function, code = candidate.__dict__["in_lua"]
    # `functools.wraps` copies the attribute to other functions.
    return function if code is candidate.__code__ and bridge in (owner, None) else None
