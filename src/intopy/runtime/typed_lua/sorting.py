"""Lua's quicksort, for exact code and for ports.

Programs can see the order in which Lua's quicksort leaves ties, and the comparisons
that it makes, so this one makes the same comparisons and swaps.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import gt, lt
from typing import Any, Final, Protocol, TypeAlias, TypeVar

from intopy.runtime.typed_lua.public_errors import PortError

T = TypeVar("T")
Said = TypeVar("Said")
# The order function; its usual results for yes and for no; whether any other result
# means yes; and the error for a function that is not an order.
Order: TypeAlias = tuple[
    Callable[[T, T], Said],
    object,
    object,
    Callable[[Said], bool],
    Callable[[], Exception],
]

# After a partition this unbalanced, long spans take their pivot off the middle.
_LOPSIDED: Final = 128
_LONG_SPAN: Final = 100


class Items(Protocol[T]):
    def __getitem__(self, position: int, /) -> T: ...
    def __setitem__(self, position: int, value: T, /) -> None: ...


def sort(items: list[T], precedes: Callable[[T, T], object]) -> None:
    """`table.sort`, which leaves ties in another order than Python's sort does."""
    order = precedes, True, False, _is_not_nil, _invalid_order
    quicksort(items, 0, len(items) - 1, order, 0)


def sort_by(
    items: list[T], key: Callable[[T], object] | None = None, reverse: bool = False
) -> None:
    """`list.sort`, except that it leaves ties where Lua's sort would."""
    if len(items) < 2:
        return
    keys: list[Any] = items if key is None else [*map(key, items)]
    precedes = gt if reverse else lt
    positions = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
    ordered = [keys[at] for at in positions]
    if not all(map(precedes, ordered, ordered[1:])):
        positions = [*range(len(keys))]
        sort(positions, lambda left, right: precedes(keys[left], keys[right]))
    items[:] = [items[at] for at in positions]


def _is_not_nil(said: object) -> bool:
    return said is not None


def _invalid_order() -> PortError:
    return PortError("invalid order function for sorting")


def quicksort(
    items: Items[T],
    low: int,
    high: int,
    order: Order[T, Said],
    seed: int,
    slack: int = 0,
) -> None:
    """From `low` to `high`, inclusive.

    With `slack`, it is an older Lua's, whose searches go that much further before they
    blame the order, and whose pivot is always the middle.
    """
    precedes, true, false, holds, invalid_order = order
    # Each test is written out, as a call would cost as much as the comparison.
    while low < high:
        lowest, highest = items[low], items[high]
        if (said := precedes(highest, lowest)) is not false and (
            said is true or holds(said)
        ):
            items[low], items[high] = highest, lowest
        span = high - low
        if span == 1:
            return
        if seed and span >= _LONG_SPAN:
            middle = low + span // 4 + seed % (span // 4 * 2)
        else:
            middle = (low + high) // 2
        pivot, lowest = items[middle], items[low]
        if (said := precedes(pivot, lowest)) is not false and (
            said is true or holds(said)
        ):
            items[middle], items[low] = lowest, pivot
        elif (said := precedes(highest := items[high], pivot)) is not false and (
            said is true or holds(said)
        ):
            items[middle], items[high] = highest, pivot
        if span == 2:
            return

        parked = high - 1
        pivot = items[middle]
        items[middle], items[parked] = items[parked], pivot
        left, right, last = low, parked, parked + slack
        while True:
            left += 1
            while (said := precedes(large := items[left], pivot)) is not false and (
                said is true or holds(said)
            ):
                if left == last:
                    raise invalid_order()
                left += 1
            right -= 1
            while (said := precedes(pivot, small := items[right])) is not false and (
                said is true or holds(said)
            ):
                if right < left and (not slack or right < low + 2 - slack):
                    raise invalid_order()
                right -= 1
            if right < left:
                break
            items[left], items[right] = small, large
        items[parked], items[left] = large, pivot

        # Recursing into the shorter side alone keeps the stack shallow.
        shorter = min(left - low, high - left)
        if left - low < high - left:
            if shorter > 1:
                quicksort(items, low, left - 1, order, seed, slack)
            low = left + 1
        else:
            if shorter > 1:
                quicksort(items, left + 1, high, order, seed, slack)
            high = left - 1
        if (high - low) // _LOPSIDED > shorter and not slack:
            # Lua takes this from the clock; a fixed series keeps runs repeatable.
            seed = (seed + high) * 48_271 % 0x7FFF_FFFF
