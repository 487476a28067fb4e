"""Tail calls, multiple values, and calls that a continuation can resume."""

from __future__ import annotations

from collections.abc import Callable
from sys import _getframe
from types import FunctionType, MethodType
from typing import TypeAlias, final

from intopy.runtime.cpython.code_objects import takes_any_count
from intopy.runtime.generated import ORIGIN_KEY
from intopy.runtime.scheme.values import (
    Opaque,
    Procedure,
    Value,
    Values,
    Vector,
    as_procedure,
    elements,
    fail,
    to_list,
)
from intopy.runtime.tail_calls import (
    direct_tail_callees,
    forwards_tail_calls,
    leads_to_trampoline,
)

__all__ = ["direct_tail_callees"]

# One frame of a continuation: what remains to be done with a value.
Rest: TypeAlias = Callable[[Value], Value]
Thunk: TypeAlias = Callable[[], Value]


class Capture(BaseException):
    """Unwinds the stack for `call/cc`. Each `then` that it passes adds its `Rest`."""

    def __init__(self, receiver: Procedure) -> None:
        self.receiver = receiver
        self.frames: list[Rest] = []


@final
class _Bounce(Opaque):
    __slots__ = ("function", "arguments")
    function: Procedure
    arguments: tuple[Value, ...]


@forwards_tail_calls
def tail_call(function: Value, *arguments: Value) -> Value:
    """`return function(...)`, in constant stack however long the chain."""
    if type(function) is next(direct_tail_callees):
        return function(*arguments)  # type: ignore[operator, misc, unused-ignore]
    return _checked_tail_call(as_procedure(function), *arguments)


def tail_callee(function: Value) -> Procedure:
    """What optimised code calls when it may not make a tail call directly."""
    return MethodType(_checked_tail_call, as_procedure(function))


def _checked_tail_call(function: Procedure, *arguments: Value) -> Value:
    bounce = _Bounce()
    bounce.function, bounce.arguments = function, arguments
    if leads_to_trampoline(_getframe(1), ORIGIN_KEY, _trampoline.__code__):
        return bounce
    return _trampoline(bounce)


def _trampoline(result: Value) -> Value:
    while type(result) is _Bounce:
        result = result.function(*result.arguments)
    return result


def _awaited(step: Thunk) -> Value:
    """No tail call unwinds this frame, so its caller gets a real result."""
    return step()


@forwards_tail_calls
def then(step: Thunk, rest: Rest) -> Value:
    """`rest(step())`, where a continuation captured in the step includes the rest."""
    try:
        value = _awaited(step)
    except Capture as capture:
        capture.frames.append(rest)
        raise
    if next(direct_tail_callees):
        return rest(value)
    return _checked_tail_call(rest, value)


@forwards_tail_calls
def sequence(*steps: Thunk) -> Value:
    """`begin`, for steps that may capture their continuation."""
    return _continue_sequence(steps, 0, None)


@forwards_tail_calls
def _continue_sequence(steps: tuple[Thunk, ...], start: int, _: Value) -> Value:
    for index in range(start, len(steps) - 1):
        try:
            _awaited(steps[index])
        except Capture as capture:
            capture.frames.append(resumption(_continue_sequence, steps, index + 1))
            raise
    return tail_call(steps[-1])


def resumption(function: Procedure, *state: object) -> Rest:
    """A `Rest` that resumes a loop, by calling `function(*state, value)`."""
    return lambda value: function(*state, value)


@forwards_tail_calls
def apply(function: Value, first: Value, *more: Value) -> Value:
    *leading, last = first, *more
    return tail_call(function, *leading, *elements(last))


def values(*items: Value) -> Value:
    return items[0] if len(items) == 1 else Values(items)


def spread(result: Value) -> tuple[Value, ...]:
    return result.items if type(result) is Values else (result,)


def unpack(result: Value, count: int, has_rest: bool = False) -> Vector:
    """So many values, and then perhaps a list of any others."""
    items = result.items if type(result) is Values else (result,)
    if len(items) < count or (len(items) > count and not has_rest):
        fail(f"expected {count}{' or more' * has_rest} values, got", len(items))
    return [*items[:count], to_list(items[count:])] if has_rest else list(items)


@forwards_tail_calls
def call_with_values(producer: Value, consumer: Value) -> Value:
    @forwards_tail_calls
    def consume(result: Value) -> Value:
        return tail_call(consumer, *spread(result))

    return then(as_procedure(producer), consume)


def case_lambda(*clauses: Procedure) -> Procedure:
    shapes = []
    for clause in clauses:
        assert isinstance(clause, FunctionType)
        code = clause.__code__
        shapes.append((code.co_argcount, takes_any_count(code), clause))

    @forwards_tail_calls
    def dispatch(*arguments: Value) -> Value:
        given = len(arguments)
        for count, is_variadic, clause in shapes:
            if given == count or (is_variadic and given > count):
                return clause(*arguments)  # type: ignore[no-any-return]
        fail("wrong number of arguments to case-lambda")

    return dispatch


def is_procedure(value: Value) -> bool:
    return callable(value)
