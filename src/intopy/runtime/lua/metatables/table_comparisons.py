"""Python's `==` and `<` on tables, which reach metamethods.

Either special method slows every `==` on a class, so each is added only where needed.
Without `__lt__`, Python raises `TypeError`, and the caller falls back on a helper.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import Table, Userdata, Value, false
from intopy.runtime.lua.operations.calls import call
from intopy.runtime.lua.operations.deoptimisation import deoptimise_if_speculating
from intopy.runtime.lua.operations.operators import order, shares

Comparison: TypeAlias = Callable[[Value, Value], bool]


def _ordering_method(event: str, is_swapped: bool) -> Comparison:
    def compare(left: Value, right: Value) -> bool:
        deoptimise_if_speculating()
        return order(event, right, left) if is_swapped else order(event, left, right)

    return compare


ORDERINGS: Final = {
    "__lt__": _ordering_method("__lt", False),
    "__le__": _ordering_method("__le", False),
    "__gt__": _ordering_method("__lt", True),
    "__ge__": _ordering_method("__le", True),
}


def enable_ordering(kind: type[Table]) -> None:
    for name, compare in ORDERINGS.items():
        type.__setattr__(kind, name, compare)


def enable_equality(base: type[Table]) -> None:
    """For all of a state's tables at once, or Python would swap the operands."""
    if "__eq__" not in vars(base):
        type.__setattr__(base, "__eq__", _equality_for(Table))


def _equality_for(kind: type[Table | Userdata]) -> Comparison:
    # No concrete class derives from another, so Python never swaps these operands.
    def equals(left: Value, right: Value) -> bool:
        if left is right or not isinstance(right, kind):
            return left is right
        handler = metamethod(left, "__eq")
        if handler is None:
            handler = metamethod(right, "__eq")
        if handler is None or (
            current_state().version.shared_events and not shares("__eq", left, right)
        ):
            return False
        deoptimise_if_speculating()
        verdict = call(handler, left, right)
        return verdict is not false and verdict is not None

    return equals


# All states share the classes of userdata, which programs seldom compare.
type.__setattr__(Userdata, "__eq__", _equality_for(Userdata))
