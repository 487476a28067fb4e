"""Calls from dynamic code, which go straight to a typed function where they can."""

from __future__ import annotations

from typing import Any, Final

from intopy.runtime.lua.core.state import metamethod
from intopy.runtime.lua.core.values import Results, Value
from intopy.runtime.lua.operations import calls, comparisons
from intopy.runtime.lua.ported import declared, functions
from intopy.runtime.lua.ported.border import Border
from intopy.runtime.lua.ported.shortcuts.crossing import (
    FUNCTION,
    STAND_IN,
    UNKNOWN,
    Check,
    from_bare,
    is_shared,
)
from intopy.runtime.lua.ported.shortcuts.tables import INSTANCE
from intopy.runtime.lua.ported.shortcuts.values import (
    FALSE,
    TRUE,
    first,
    is_number,
    truthy,
)

MOST_ARGUMENTS: Final = 4
# The attribute of a wrapper that keeps its `Target`. Each build has a class of its own.
_KEY: Final = f"target_{id(Check)}"
# For each class, the wrapper of its `__lt__`.
_orders: Final[dict[type, Value]] = {}


class Target:
    """A typed function whose parameters have no default but None."""

    def __init__(self, wrapper: Any) -> None:
        parameters, _, result = wrapper.signature_
        self.function: Final = wrapper.stands_for_
        self.border: Final[Border] = wrapper.plain_border_
        self.checks: Final = [Check(each) for each in parameters]
        self.result: Final[declared.Declared] = result
        self.gives_nothing: Final = result is declared.NIL
        self.gives_values: Final = (
            result is declared.VALUE or result is declared.RESULTS
        )

    def argument(self, border: Border, position: int, value: Value) -> Any:
        if position >= len(self.checks):
            return None
        check = self.checks[position]
        typed = check.quick(border, value)
        if typed is UNKNOWN:
            # The wrapper takes this call. An instance of the same class won't need it.
            is_stand_in = isinstance(value, STAND_IN)
            held: Any = value
            check.learn(held.hash_.original if is_stand_in else value)
        return typed

    def results(self, a: object, b: object, c: object, d: object) -> Results:
        try:
            results = _apply(self.function, len(self.checks), a, b, c, d)
        except functions.PASSED_ON as error:
            functions.pass_on(self.border, error)
            raise
        if self.gives_nothing:
            if results is None:
                return ()
        elif self.gives_values or is_shared(results):
            same: Results = results
            return same
        elif results is True or results is False:
            return TRUE if results is True else FALSE
        return functions.to_results(self.border, results, self.result)


def _target_of(function: Any) -> Target | None:
    notes: dict[str, Any] = function.__dict__
    target: Target | None = notes.get(_KEY)
    if target is None and "plain_border_" in notes:
        # A function of Python's may need the wrapper's frame, to tell who called it.
        is_compiled = type(notes.get("stands_for_", function)) is not FUNCTION
        if is_compiled and len(function.signature_.parameters) <= MOST_ARGUMENTS:
            target = notes[_KEY] = Target(function)
    return target


def _apply(function: Any, count: int, a: Any, b: Any, c: Any, d: Any) -> Any:
    if count < 2:
        return function(a) if count else function()
    if count == 2:
        return function(a, b)
    return function(a, b, c) if count == 3 else function(a, b, c, d)


def results_of(
    border: Border, count: int, function: Value, a: Value, b: Value, c: Value, d: Value
) -> Results:
    """`callee(function)(a, ...)`, with `count` arguments. They may be bare."""
    if type(function) is not FUNCTION:
        function = calls.callee(function)
    elif (target := _target_of(function)) is not None:
        w, x = target.argument(border, 0, a), target.argument(border, 1, b)
        y, z = target.argument(border, 2, c), target.argument(border, 3, d)
        if not (w is UNKNOWN or x is UNKNOWN or y is UNKNOWN or z is UNKNOWN):
            return target.results(w, x, y, z)
    a, b = from_bare(border, a), from_bare(border, b)
    c, d = from_bare(border, c), from_bare(border, d)
    results: Results = _apply(function, count, a, b, c, d)
    return results


def call(
    border: Border, count: int, function: Value, a: Value, b: Value, c: Value, d: Value
) -> Value:
    return first(results_of(border, count, function, a, b, c, d))


def less(border: Border, left: Any, right: Any) -> bool:
    if is_number(left) and is_number(right):
        return (left < right) is True
    if isinstance(left, STAND_IN) and type(contents := left.hash_) is INSTANCE:
        kind: Any = type(contents.original)
        if (order := _orders.get(kind)) is None and "__lt__" in vars(kind):
            order = _orders[kind] = metamethod(left, "__lt")
        if order is not None:
            return truthy(call(border, 2, order, left, right, None, None))
    return comparisons.less(left, right)
