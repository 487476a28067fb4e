"""The metatable of strings, which gives them methods and arithmetic."""

from __future__ import annotations

from collections.abc import Callable

from intopy.runtime.lua.core.errors import library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import Table, Value, type_name
from intopy.runtime.lua.operations import operators
from intopy.runtime.lua.operations.arguments import MISSING, to_number
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import raw_set


def string_metatable(string_table: Table) -> Table:
    metatable = new_table()
    for event, handler in (
        ("__add", _add),
        ("__sub", _subtract),
        ("__mul", _multiply),
        ("__mod", _modulo),
        ("__pow", _power),
        ("__div", _divide),
        ("__idiv", _floor_divide),
        ("__unm", _negate),
    ):
        if current_state().version.has_string_metamethods:
            raw_set(metatable, event, handler)
    raw_set(metatable, "__index", string_table)
    return metatable


def _coerced(
    event: str, operation: Callable[[Value, Value], Value], left: Value, right: Value
) -> Value:
    left_number = to_number(left)
    if right is MISSING:
        right = left_number
    right_number = to_number(right)
    if left_number is not None and right_number is not None:
        return operation(left_number, right_number)
    handler = None if type(right) is str else metamethod(right, event)
    if handler is None:
        operands = f"a '{type_name(left)}' with a '{type_name(right)}'"
        raise library_error(f"attempt to {event[2:]} {operands}")
    return call(handler, left, right)


@builtin
def _add(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__add", operators.add, left, right)


@builtin
def _subtract(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__sub", operators.subtract, left, right)


@builtin
def _multiply(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__mul", operators.multiply, left, right)


@builtin
def _modulo(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__mod", operators.modulo, left, right)


@builtin
def _power(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__pow", operators.power, left, right)


@builtin
def _divide(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__div", operators.divide, left, right)


@builtin
def _floor_divide(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__idiv", operators.floor_divide, left, right)


@builtin
def _negate(left: Value = None, right: Value = MISSING, *_: Value) -> Value:
    return _coerced("__unm", lambda _, number: operators.negate(number), left, right)
