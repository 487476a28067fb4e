"""Calls from dynamic code, which go straight to a typed function where they can."""

from __future__ import annotations

from types import MethodType
from typing import Any, Final

from intopy.runtime.lua.core.state import metamethod
from intopy.runtime.lua.core.values import Results, Value
from intopy.runtime.lua.helpers.access import find_method, viewed
from intopy.runtime.lua.operations import indexing
from intopy.runtime.lua.operations.calls import callee, first
from intopy.runtime.lua.operations.comparisons import less as lua_less
from intopy.runtime.lua.ported import declared, functions
from intopy.runtime.lua.ported.border import Border
from intopy.runtime.lua.ported.shortcuts.crossing import (
    CLASSES,
    FUNCTION,
    STAND_IN,
    UNKNOWN,
    Check,
    from_bare,
)
from intopy.runtime.lua.ported.shortcuts.tables import INSTANCE
from intopy.runtime.lua.ported.shortcuts.values import (
    FALSE,
    TRUE,
    is_shared,
)

MOST_ARGUMENTS: Final = 4
_METHOD: Final[Any] = MethodType
# The attribute of a wrapper that keeps its `Target`. Each build has a class of its own.
_KEY: Final = f"target_{id(Check)}"
_orders: Final[dict[type, bool]] = {}
# For each class, the methods that dynamic code has called.
_methods: Final[dict[type, dict[str, Value]]] = {}
_NO_METHODS: Final[dict[str, Value]] = {}


class Target:
    """A typed function whose parameters have no default but None."""

    def __init__(self, wrapper: Any) -> None:
        parameters, _, result = wrapper.signature_
        # The front of a method may call a copy of it: see `compiled.py`. A bound
        # front shows its function's notes, by which the instance would be lost.
        notes = _notes_of(wrapper.front_) if type(wrapper.front_) is FUNCTION else {}
        self.function: Final = notes.get("compiled_", wrapper.stands_for_)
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


def _notes_of(function: Any) -> dict[str, Any]:
    notes: dict[str, Any] = function.__dict__
    return notes


def _target_of(function: Any, notes: dict[str, Any]) -> Target | None:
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
    bound: Any = function
    is_method = type(function) is _METHOD and count < MOST_ARGUMENTS
    # An instance's own method must get that, which would be taken for a bare one.
    if is_method and type(bound.__self__) not in CLASSES:
        count, function, a, b, c, d = count + 1, bound.__func__, bound.__self__, a, b, c
    if type(function) is not FUNCTION:
        function = callee(function)
    elif (compiled := (notes := _notes_of(function)).get("compiled_")) is not None:
        # It is a front, unless `functools.wraps` has copied that from one.
        function = function if "__wrapped__" in notes else compiled
    elif (target := _target_of(function, notes)) is not None:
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


def invoke(
    border: Border, count: int, receiver: Value, name: str, a: Value, b: Value, c: Value
) -> Value:
    """The receiver counts as an argument, and may be bare as they may."""
    instance = _instance(receiver)
    if instance is None:
        receiver = viewed(receiver)
        if isinstance(receiver, STAND_IN):
            function = indexing.index(receiver, name)
        else:
            function = find_method(receiver, name)
    elif (function := _methods.get(type(instance), _NO_METHODS).get(name)) is None:
        function = _find_method(from_bare(border, receiver), instance, name)
    return call(border, count, function, receiver, a, b, c)


def _find_method(stand_in: Value, instance: object, name: str) -> Value:
    function = indexing.index(stand_in, name)
    # The stand-in's class has those that Lua code can't replace.
    is_fixed = type(vars(type(stand_in)).get(name)) is staticmethod
    if is_fixed and not hasattr(instance, "__dict__"):
        _methods.setdefault(type(instance), {})[name] = function
    return function


def _instance(value: Any) -> Any:
    """The one that a value is or stands for, if that has all its fields; or None."""
    if not isinstance(value, STAND_IN):
        return value if type(value) in CLASSES else None
    contents = value.hash_
    is_whole = type(contents) is INSTANCE and contents.is_unchecked is False
    return contents.original if is_whole else None


def less(border: Border, left: Value, right: Value) -> bool:
    if not isinstance(left, STAND_IN):
        return lua_less(left, right)
    a, b = _instance(left), _instance(right)
    if a is None or type(a) is not type(b) or not _orders_itself(type(a), left):
        return lua_less(left, right)
    try:
        return (a < b) is True
    except functions.PASSED_ON as error:
        functions.pass_on(border, error)
        raise


def _orders_itself(kind: type, stand_in: Value) -> bool:
    """Whether its `__lt__` takes its instances, and gives a boolean."""
    if (known := _orders.get(kind)) is None:
        order = metamethod(stand_in, "__lt") if "__lt__" in vars(kind) else None
        target = (
            _target_of(order, _notes_of(order)) if type(order) is FUNCTION else None
        )
        known = _orders[kind] = (
            target is not None
            and target.result is declared.Declared(bool)
            and [kind in it.declared.origins for it in target.checks] == [True, True]
        )
    return known
