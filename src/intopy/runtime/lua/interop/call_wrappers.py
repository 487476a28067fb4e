"""The Python functions through which a host calls Lua's.

The quickest wrapper has a parameter for each of Lua's, tests for just the kinds of
value that it gets, and calls no helper. So a wrapper starts by converting everything
through the bridge, and once it is hot its code is specialised for the values seen.
"""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Final, Protocol

from intopy.runtime.cpython.code_objects import as_nested, takes_any_count
from intopy.runtime.locking import NOBODY
from intopy.runtime.lua.core.stack import CALL_WRAPPER_KEY, CHUNK_KEY
from intopy.runtime.lua.core.threads import running_thread_state
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.interop.coroutines import LuaCoroutine, start_coroutine
from intopy.runtime.lua.interop.errors import LUA_FAILURES, to_python_error
from intopy.runtime.lua.interop.kinds import NAMES, Kind, kind_to_lua, kind_to_python
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.interop.signatures import (
    ABSENT,
    MOST_VALUES,
    UNPROFILED,
    Profile,
    Signature,
    present,
)
from intopy.runtime.lua.interop.wrapper_code import wrapper_code

# The globals of a wrapper's code.
_NAMES: Final = NAMES | {
    "__name__": __name__,
    CALL_WRAPPER_KEY: True,
    "ABSENT": ABSENT,
    "LUA_FAILURES": LUA_FAILURES,
    "NOBODY": NOBODY,
    "get_ident": get_ident,
    "running_thread_state": running_thread_state,
    "to_python_error": to_python_error,
    "present": present,
}


class LuaFunction(Protocol):
    """A Lua function. `lua_type` tells one from a Python function."""

    def __call__(self, *arguments: object) -> Dynamic: ...

    def coroutine(self, *arguments: object) -> LuaCoroutine:
        """A coroutine that will call the function with these arguments."""


class _Profiler(Profile):
    """Converts the values that a wrapper has no code for, and records their kinds."""

    __slots__ = (
        "_wrapper",
        "_bridge",
        "_count",
        "_arguments",
        "_bare_results",
        "_results",
    )

    def __init__(
        self, wrapper: FunctionType, bridge: Converter, count: int | None
    ) -> None:
        super().__init__()
        self._wrapper = wrapper
        self._bridge = bridge
        self._count = count
        # By the number of values.
        self._arguments: dict[int, Signature] = {}
        self._bare_results: dict[int, Signature] = {}
        self._results: dict[int, Signature] = {}

    def arguments(self, values: tuple[object, ...]) -> tuple[Value, ...]:
        self.misses += 1
        if self.misses > UNPROFILED and len(values) <= MOST_VALUES:
            bridge = self._bridge
            self._record(self._arguments, [kind_to_lua(it, bridge) for it in values])
        return self._bridge.all_to_lua(values)

    def results(self, results: Results) -> object:
        self.misses += 1
        if self.misses > UNPROFILED:
            bridge = self._bridge
            if type(results) is not tuple:
                self._record(self._bare_results, [kind_to_python(results, bridge)])
            elif len(results) <= MOST_VALUES:
                kinds = [kind_to_python(each, bridge) for each in results]
                self._record(self._results, kinds)
        return self._bridge.results(results)

    def _record(self, signatures: dict[int, Signature], kinds: list[Kind]) -> None:
        if self.widen(signatures, kinds):
            seen = self._arguments, self._bare_results, self._results
            # Near the recursion limit, the old code must serve.
            with suppress(RecursionError):
                code = wrapper_code(self._count, *[tuple(it.values()) for it in seen])
                self._wrapper.__code__ = code.replace()


def wrap_function(bridge: Converter, function: FunctionType) -> Callable[..., object]:
    count = _fixed_count(function)
    names = dict(_NAMES, bridge=bridge, lock=bridge.lock, function=function)
    # Code adapts to its globals and callees, so each wrapper has its own.
    code = as_nested(wrapper_code(count))
    # Python ignores spare defaults, so these serve for any later code too.
    defaults = (ABSENT,) * MOST_VALUES if count is None else (None,) * count
    made = FunctionType(code, names, None, defaults)
    names["profiler"] = _Profiler(made, bridge, count)
    bridge.state.interop_functions.add(made)
    made.__dict__["coroutine"] = partial(start_coroutine, bridge, function)
    return made


def _fixed_count(function: FunctionType) -> int | None:
    """How many arguments it takes, if they are few and it can't tell nil from none."""
    code = function.__code__
    count = code.co_argcount
    if count > MOST_VALUES or CHUNK_KEY not in function.__globals__:
        return None
    ignores_the_rest = code.co_varnames[count : count + 1] in (("_",), ("_unused",))
    has_star = takes_any_count(code) and not code.co_kwonlyargcount
    return count if has_star and ignores_the_rest else None


def lua_function_of(bridge: Converter | None, candidate: object) -> Function | None:
    """The function inside a wrapper of this bridge, or of any if that is None."""
    if type(candidate) is not FunctionType:
        return None
    names = candidate.__globals__
    if type(names.get("profiler")) is not _Profiler:
        return None
    function: Function = names["function"]
    return function if bridge in (names["bridge"], None) else None
