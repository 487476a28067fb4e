"""Calling values, and adjusting what they return."""

from __future__ import annotations

from functools import partial
from sys import _getframe
from types import EllipsisType, FunctionType, MethodType
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import fault, operand_error
from intopy.runtime.lua.core.stack import CHUNK_KEY
from intopy.runtime.lua.core.state import charge, current_state, metamethod
from intopy.runtime.lua.core.values import Function, Results, Table, Value
from intopy.runtime.tail_calls import forwards_tail_calls, leads_to_trampoline

# No statement of Lua's takes more values than it has registers.
_NILS: Final = [(None,) * count for count in range(256)]


def first(results: Results) -> Value:
    if type(results) is not tuple:
        return results  # type: ignore[return-value]  # isinstance would cost twice as much
    return results[0] if results else None


def nth(position: int, values: tuple[Value, ...]) -> Value:
    """`(select(position, ...))`, for a position of 1 or more."""
    return values[position - 1] if position <= len(values) else None


def spread(results: Results) -> tuple[Value, ...]:
    return results if type(results) is tuple else (results,)  # type: ignore[return-value]


def take(count: int, results: Results) -> tuple[Value, ...]:
    """Exactly `count` values, padded with nil."""
    if type(results) is not tuple:
        return (results,) + _NILS[count - 1]  # type: ignore[return-value]  # as in `first`
    if len(results) == count:
        return results
    missing = count - len(results)
    return results + _NILS[missing] if missing > 0 else results[:count]


def callee(value: Value) -> Function:
    """The value, or a function that tries its `__call` and raises only when called."""
    return value if callable(value) else partial(_call_through_metamethod, value)


# A call with `*` copies its arguments twice, and in CPython 3.11 uses the C stack. So
# the helpers that make calls spell out the first few, with `...` for one not given.
Argument: TypeAlias = Value | EllipsisType


def call(
    value: Value,
    a: Argument = ...,
    b: Argument = ...,
    c: Argument = ...,
    /,
    *rest: Value,
) -> Value:
    """Calls a value and keeps its first result."""
    function: Function = value  # type: ignore[assignment]  # or else `TypeError`
    while True:
        try:
            if a is ...:
                results = function()
            elif b is ...:
                results = function(a)
            elif c is ...:
                results = function(a, b)
            elif not rest:
                results = function(a, b, c)
            else:
                arguments = (a, b, c, *rest)
                results = function(*arguments)
        except TypeError:
            function = callee_after_type_error(function)
            continue
        if type(results) is not tuple:
            return results  # type: ignore[return-value]  # as in `first`
        return results[0] if results else None


def call_with(function: Function, arguments: tuple[Value, ...]) -> Results:
    """`function(*arguments)`, in the form that the collector can account for.

    Such a call may hold references to its operands, which the collector finds only if
    both are plain variables.
    """
    return function(*arguments)


def callee_after_type_error(value: Value) -> Function:
    """For the handler of a call's `TypeError`, which costs less than `callable`."""
    if callable(value):
        raise
    return callee(value)


@forwards_tail_calls
def _call_through_metamethod(value: Value, /, *arguments: Value) -> Results:
    if isinstance(value, Table) and value.meta_ is not None:
        handler = value.meta_.hash_.get("__call")
        if type(handler) is FunctionType:
            return handler(value, *arguments)  # type: ignore[no-any-return]
    receivers: list[Value] = []
    while True:
        handler = metamethod(value, "__call")
        if handler is None:
            raise operand_error("call", value, 0)
        if len(receivers) == current_state().version.max_call_chain:
            raise fault("'__call' chain too long")
        receivers.append(value)
        if not len(receivers) % LINKS_PER_STEP:
            charge(1)
        if callable(handler) and not isinstance(handler, Table):
            return handler(*reversed(receivers), *arguments)
        if not current_state().version.chains_calls:
            raise operand_error("call", value, 0)
        if len(receivers) > _MAX_CALL_CHAIN:
            raise RecursionError
        value = handler


# Under limits, one step pays for this many links of a chain of metamethods.
LINKS_PER_STEP: Final = 16
_MAX_CALL_CHAIN: Final = 200_000
Table.__call__ = _call_through_metamethod  # type: ignore[assignment]


class _Bounce(tuple[Value, ...]):
    """A function and its arguments, on their way down to a trampoline."""

    __slots__ = ()


@forwards_tail_calls
def tail_call(function: Value, *arguments: Value) -> Results:
    """`return function(...)`, in constant stack however long the chain."""
    if next(current_state().tail_call_schedule):
        if not callable(function):
            function = callee(function)
        return function(*arguments)
    check, arguments = checked_tail_call, (function, *arguments)  # See `call_with`.
    return check(*arguments)


def tail_function(function: Value) -> Function:
    """`return tail_function(f)(...)` is a `tail_call` that its caller makes itself."""
    if next(current_state().tail_call_schedule) is not None and callable(function):
        return function
    return tail_callee(function)


def tail_callee(function: Value, *receiver: Value) -> Function:
    """What to call when a tail call may not be made directly."""
    if receiver:
        return MethodType(_checked_tail_method, (callee(function), *receiver))
    return MethodType(checked_tail_call, callee(function))


@forwards_tail_calls
def _checked_tail_method(start: tuple[Value, ...], *rest: Value) -> Results:
    check, arguments = checked_tail_call, start + rest  # See `call_with`.
    return check(*arguments)


@forwards_tail_calls
def checked_tail_call(function: Value, *arguments: Value) -> Results:
    # A library function keeps its caller's frame, since its errors blame that frame.
    if not _runs_lua_code(function):
        return call_with(callee(function), arguments)
    if leads_to_trampoline(_getframe(1), CHUNK_KEY, _trampoline.__code__):
        return _Bounce((function, *arguments))
    return _trampoline(_Bounce((function, *arguments)))


def _trampoline(results: Results) -> Results:
    while type(results) is _Bounce:
        function, arguments = callee(results[0]), results[1:]
        results = function(*arguments)
    return results


def _runs_lua_code(function: object) -> bool:
    if type(function) is MethodType:
        function = function.__func__
    for links in range(1, _MAX_CALL_CHAIN):
        if not isinstance(function, Table):
            break
        if not links % LINKS_PER_STEP:
            charge(1)
        function = metamethod(function, "__call")
    return type(function) is FunctionType and CHUNK_KEY in function.__globals__
