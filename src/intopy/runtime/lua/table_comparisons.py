"""Python's `==` and `<` on tables, which reach metamethods.

Either special method slows every `==` on a class, so each is added only where needed.
A `<` that Python refuses is redone by a helper, and so is right without one.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.runtime.lua.calls import call
from intopy.runtime.lua.operators import at_least, at_most, greater, less
from intopy.runtime.lua.refusals import refuse_in_attempt
from intopy.runtime.lua.state import metamethod
from intopy.runtime.lua.values import Table, Userdata, Value, truthy

Comparison: TypeAlias = Callable[[Value, Value], bool]


def _refusable(order: Comparison) -> Comparison:
    def compare(left: Value, right: Value) -> bool:
        refuse_in_attempt()
        return order(left, right)

    return compare


ORDERINGS: Final = {
    "__lt__": _refusable(less),
    "__le__": _refusable(at_most),
    "__gt__": _refusable(greater),
    "__ge__": _refusable(at_least),
}


def enable_ordering(kind: type[Table]) -> None:
    for name, compare in ORDERINGS.items():
        type.__setattr__(kind, name, compare)


def enable_equality() -> None:
    """On every class, or Python would swap the operands of an `__eq`."""
    if "__eq__" not in vars(Table):
        type.__setattr__(Table, "__eq__", _are_equal_tables)
        type.__setattr__(Userdata, "__eq__", _are_equal_userdata)


# No concrete class derives from another, so Python never swaps these operands.


def _are_equal_tables(left: Table, right: Value) -> bool:
    if left is right or not isinstance(right, Table):
        return left is right
    handler = None if left.meta_ is None else left.meta_.hash_.get("__eq")
    if handler is None and right.meta_ is not None:
        handler = right.meta_.hash_.get("__eq")
    if handler is None:
        return False
    refuse_in_attempt()
    return truthy(call(handler, left, right))


def _are_equal_userdata(left: Userdata, right: Value) -> bool:
    if left is right or not isinstance(right, Userdata):
        return left is right
    if (handler := metamethod(left, "__eq")) is None:
        handler = metamethod(right, "__eq")
    if handler is None:
        return False
    refuse_in_attempt()
    return truthy(call(handler, left, right))
