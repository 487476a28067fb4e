"""Calling values, and adjusting what they return."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, cycle
from opcode import opmap
from sys import _getframe, getrecursionlimit
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Final, TypeVar

from intopy.runtime.lua.errors import operand_error
from intopy.runtime.lua.stack import CHUNK_KEY
from intopy.runtime.lua.state import metamethod
from intopy.runtime.lua.values import Function, Results, Table, Value

Relay = TypeVar("Relay", bound=Callable[..., Results])


def first(results: Results) -> Value:
    if type(results) is tuple:
        return results[0] if results else None
    return results  # type: ignore[return-value]  # isinstance would cost twice as much


def spread(results: Results) -> tuple[Value, ...]:
    return results if isinstance(results, tuple) else (results,)


def take(count: int, results: Results) -> tuple[Value, ...]:
    """Exactly `count` values, padded with nil."""
    if not isinstance(results, tuple):
        return (results,) + (None,) * (count - 1)
    if len(results) == count:
        return results
    return (results + (None,) * count)[:count]


def callee(value: Value) -> Function:
    """Something to call in a value's place. A failure waits for the call."""
    if callable(value):
        return value

    @_relay
    def call_through_metamethod(*arguments: Value) -> Results:
        return _call_through_metamethod(value, *arguments)

    return call_through_metamethod


def call(function: Value, *arguments: Value) -> Value:
    """Calls a value and keeps its first result."""
    results = (function if callable(function) else callee(function))(*arguments)
    if type(results) is tuple:
        return results[0] if results else None
    return results  # type: ignore[return-value]  # as in `first`


# Code that hands its callee's results on untouched, so that a bounce may cross it.
_relays: Final[set[CodeType]] = set()


def _relay(function: Relay) -> Relay:
    _relays.add(function.__code__)
    return function


@_relay
def _call_through_metamethod(value: Value, /, *arguments: Value) -> Results:
    receivers: list[Value] = []
    while True:
        handler = metamethod(value, "__call")
        if handler is None:
            raise operand_error("call", value, 0)
        receivers.append(value)
        if callable(handler) and not isinstance(handler, Table):
            return handler(*reversed(receivers), *arguments)
        if len(receivers) > _MAX_CALL_CHAIN:
            raise RecursionError
        value = handler


_MAX_CALL_CHAIN: Final = 200_000
Table.__call__ = _call_through_metamethod  # type: ignore[assignment]


# Most tail calls are plain calls. Now and then one looks at the stack instead: if only
# tail calls separate it from a trampoline it bounces back there, and otherwise it
# becomes one. The gaps vary, and their sum is prime, so no loop keeps dodging them.
_GAPS: Final = (1, *(step * 37 % 64 for step in range(1, 64)))
_runs: Final[list[list[type | None]]] = [[None] for _ in _GAPS]
# Each turn gives the type that may be called directly, so one test does both jobs.
direct_tail_callees: Final = chain.from_iterable(cycle(_runs))


def _space_the_checks() -> None:
    """Checks cost less when they are rare, which a deep stack allows."""
    # The extra turns keep the sum prime.
    scale, extra = (16, 5) if getrecursionlimit() > 100_000 else (1, 0)
    if len(_runs[1]) != _GAPS[1] * scale + 1:
        for run, gap in zip(_runs, _GAPS, strict=True):
            run[1:] = [FunctionType] * (gap * scale)
        _runs[0] += [FunctionType] * extra


class _Bounce(tuple[Value, ...]):
    """A function and its arguments, on their way down to a trampoline."""

    __slots__ = ()


@_relay
def tail_call(function: Value, *arguments: Value) -> Results:
    """`return function(...)`, in constant stack however long the chain."""
    if next(direct_tail_callees):
        return (function if callable(function) else callee(function))(*arguments)
    return checked_tail_call(function, *arguments)


def tail_callee(function: Value) -> Function:
    """What optimised code calls when it may not make a tail call directly."""
    return MethodType(checked_tail_call, callee(function))


@_relay
def checked_tail_call(function: Value, *arguments: Value) -> Results:
    _space_the_checks()
    # A library function keeps its caller's frame, since its errors blame that frame.
    if not _runs_lua_code(function):
        return callee(function)(*arguments)
    if _leads_to_trampoline(_getframe(1)):
        return _Bounce((function, *arguments))
    return _trampoline(_Bounce((function, *arguments)))


def _trampoline(results: Results) -> Results:
    while type(results) is _Bounce:
        results = callee(results[0])(*results[1:])
    return results


def _runs_lua_code(function: object) -> bool:
    if type(function) is MethodType:
        function = function.__func__
    for _ in range(_MAX_CALL_CHAIN):
        if not isinstance(function, Table):
            break
        function = metamethod(function, "__call")
    return type(function) is FunctionType and CHUNK_KEY in function.__globals__


def _leads_to_trampoline(frame: FrameType | None) -> bool:
    while frame is not None:
        code = frame.f_code
        if CHUNK_KEY in frame.f_globals:
            if not _returns_next(code.co_code, frame.f_lasti):
                return False
        elif code is _trampoline.__code__:
            return True
        elif code not in _relays:
            return False
        frame = frame.f_back
    return False


def _returns_next(bytecode: bytes, offset: int) -> bool:
    """Whether the instruction after this one returns its result."""
    offset += 2
    while not bytecode[offset]:  # an inline cache
        offset += 2
    # Leaving a `for` first drops its iterator from under the result.
    while bytecode[offset : offset + 3] == _DROP_ITERATOR:
        offset += 4
    return bytecode[offset] == _RETURN_VALUE


_RETURN_VALUE: Final = opmap["RETURN_VALUE"]
_DROP_ITERATOR: Final = bytes((opmap["SWAP"], 2, opmap["POP_TOP"]))
