"""Dynamic functions of a ported module that make tail calls."""

from intopy.ported import LuaError, open_module
from intopy.runtime.lua import Results, Value, add, callee, tail_call

open_module()


def count_down(n: Value = None, *_: Value) -> Results:
    if n == 0:
        return "done"
    return tail_call(count_down, add(n, -1))


def retry(n: Value = None, *_: Value) -> Results:
    """Catches the error of the call that follows it, and returns how deep that was."""
    try:
        return callee(_fail_below)(n)
    except LuaError:
        return n


def _fail_below(n: Value = None, *_: Value) -> Results:
    if n == 0:
        return tail_call(_refuse)
    return tail_call(retry, add(n, -1))


def _refuse(*_: Value) -> Results:
    raise LuaError("refusé")
