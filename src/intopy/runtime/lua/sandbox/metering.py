"""What code with limits imports: the running state's `Meter`, and its rates."""

from __future__ import annotations

from collections.abc import Iterable

from intopy.runtime.lua.core.meter import (
    BYTES_PER_STEP,
    ENTRY_SIZE,
    ITEM_SIZE,
    ITEMS_PER_STEP,
    LONGEST_PROGRAM,
    OBJECT_BYTES_PER_STEP,
    STEPS_OF_A_COLLECTION,
    STRING_SIZE,
    TABLE_SIZE,
    VALUES_PER_STEP,
    Meter,
)
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations.operators import concat

__all__ = [
    "BYTES_PER_STEP",
    "ENTRY_SIZE",
    "ITEMS_PER_STEP",
    "ITEM_SIZE",
    "LONGEST_PROGRAM",
    "OBJECT_BYTES_PER_STEP",
    "STEPS_OF_A_COLLECTION",
    "STRING_SIZE",
    "TABLE_SIZE",
    "VALUES_PER_STEP",
    "Meter",
    "current_meter",
    "metered_concat",
    "size_of",
]


def current_meter() -> Meter:
    meter = current_state().meter
    assert meter is not None
    return meter


def size_of(values: Iterable[Value]) -> int:
    """About how long these are as text."""
    size = 0
    for value in values:
        size += len(value) if type(value) is str else 1
    return size


def metered_concat(*operands: Value) -> Value:
    meter, size, strings = current_meter(), 0, 0
    for operand in operands:
        if type(operand) is str:
            size += len(operand)
            strings += 1
    meter.allocate(size)
    if strings == len(operands):
        return "".join(operands)  # type: ignore[arg-type]  # each is a string
    joined = concat(*operands)
    # Numbers may have added more.
    if type(joined) is str and len(joined) > meter.max_size:
        meter.check_size(len(joined))
    return joined
