"""The code of a call wrapper, specialised for the kinds of value that it has seen."""

from __future__ import annotations

from functools import lru_cache
from types import CodeType
from typing import Final

from intopy.runtime.cpython.code_objects import code_within
from intopy.runtime.lua.interop.signatures import (
    Signature,
    as_tuple,
    calling,
    converted,
    indented,
    listed,
    numbered,
    return_bare,
    tests,
)

# It takes a free lock as `CallLock.hold` does, and leaves all else to the bridge.
_WRAPPER: Final = """
def lua_function({parameters}):
  thread = get_ident()
  if running_thread_state() is bridge.direct_thread_state and not lock.owner:
    lock.owner = thread
  else: return bridge.call(function, {arguments})
  try:
    try:{calls}
    except LUA_FAILURES as error:
        failure = to_python_error(bridge, error)
    else:{returns}
        return profiler.results(results)
    raise failure
  finally:
    lock.owner = NOBODY
    if lock.waiters:
        lock.wake()
"""
_MISS: Final = """
        results = function(*profiler.arguments({arguments}))"""
_RESULTS: Final = """
        match results:
            case ({names}) if {test}:{start}
                return {value}"""


@lru_cache(maxsize=512)
def wrapper_code(
    count: int | None,
    arguments: tuple[Signature, ...] = (),
    bare_results: tuple[Signature, ...] = (),
    results: tuple[Signature, ...] = (),
) -> CodeType:
    """`count` is of the Lua function's parameters, or None if it takes any number."""
    returns = "".join([*map(return_bare, bare_results), *map(_return, results)])
    text = _WRAPPER.format(**calling(count, arguments, _MISS), returns=returns)
    return code_within(compile(text, "<call into Lua>", "exec"))


def _return(signature: Signature) -> str:
    names = numbered("result", len(signature))
    start, values = converted(names, signature)
    if len(values) < 2:
        value = values[0] if values else "None"
    else:
        value = "results" if values == names else as_tuple(values)
    test = " and ".join(tests(names, signature)) or "True"
    return _RESULTS.format(
        names=listed(names), test=test, start=indented(start, 4), value=value
    )
