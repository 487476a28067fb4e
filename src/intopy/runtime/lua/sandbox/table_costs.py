"""The costs of the functions that work on tables."""

from __future__ import annotations

from functools import partial
from typing import Final

from intopy.runtime.lua.core.stack import chunk_of
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import NO_ENTRIES, Function, Results, Table, Value
from intopy.runtime.lua.library.sequences import FORWARDS, FORWARDS_KEY, accessors
from intopy.runtime.lua.metatables.setting import set_metatable
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.operators import running_length
from intopy.runtime.lua.sandbox.costs import (
    Arguments,
    Cost,
    Tally,
    at,
    integer_at,
    text_at,
)
from intopy.runtime.lua.sandbox.metering import (
    BYTES_PER_STEP,
    ENTRY_SIZE,
    ITEM_SIZE,
    ITEMS_PER_STEP,
    STRING_SIZE,
    TABLE_SIZE,
    Meter,
    size_of,
)
from intopy.runtime.lua.sandbox.string_costs import MOST_RESULTS
from intopy.runtime.lua.tables.constructors import new_table

# This many items are handled between two readings of the clock.
_SHORT_RANGE: Final = 4096
# Nothing interrupts Python's sort, so under a limit on time it is given no more.
_LONGEST_SORT: Final = 1 << 18
_REFERENCE_SIZE: Final = 8
# What a table gains on becoming a metatable.
_METATABLE_SIZE: Final = 4 * TABLE_SIZE


def _metered_proxy(
    meter: Meter,
    subject: Value,
    event: str = "__len",
    tally: Tally | None = None,
    compares: bool = False,
) -> Value:
    """A table that forwards each access to `subject`, and charges for it.

    A value that is no table and lacks `event` is left for the library to report.
    """
    if not isinstance(subject, Table) and (
        metamethod(subject, event) is None or current_state().version.has_raw_sequences
    ):
        return subject
    index, store = accessors(subject)

    def get(_: Value = None, key: Value = None, *rest: Value) -> Value:
        meter.charge()
        meter.reserve(ITEM_SIZE)
        item = index(subject, key)
        if tally is not None:
            tally.add(len(item) if type(item) is str else 1)
        elif compares:
            meter.key(item)
        return item

    def put(*arguments: Value) -> None:
        meter.charge()
        if arguments[2] is not None:
            meter.reserve(ENTRY_SIZE)
        store(subject, arguments[1], arguments[2])

    meter.reserve(2 * _METATABLE_SIZE)
    metatable, proxy = new_table(), new_table()
    metatable["__index"], metatable["__newindex"] = get, put
    metatable["__len"] = lambda *_: running_length(subject)
    metatable[FORWARDS_KEY] = FORWARDS
    set_metatable(proxy, metatable)
    return proxy


def _plain_items(value: Value) -> list[Value] | None:
    return value.array_ if isinstance(value, Table) and value.meta_ is None else None


def _shift(
    meter: Meter, function: Function, arguments: Arguments, with_position: int
) -> Results:
    """`insert` and `remove`, which move items only when they have a position."""
    if len(arguments) < with_position:
        return function(*arguments)
    table, position = arguments[0], integer_at(arguments, 1)
    # Some versions move every key from a negative position on.
    if position < 0 or not (isinstance(table, Table) and table.meta_ is None):
        return function(_metered_proxy(meter, table), *arguments[1:])
    moved = len(table.array_) - position
    if moved > _SHORT_RANGE and not table.size_:
        return function(_metered_proxy(meter, table), *arguments[1:])
    meter.charge(max(moved, 0) // (BYTES_PER_STEP if table.size_ else ITEMS_PER_STEP))
    return function(*arguments)


def _insert(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.reserve(ENTRY_SIZE // 2)
    if len(arguments) < 3:
        return function(*arguments)
    return _shift(meter, function, arguments, 3)


def _concat(meter: Meter, function: Function, arguments: Arguments) -> Results:
    subject, gap = at(arguments, 0), text_at(arguments, 1)
    if (items := _plain_items(subject)) is None:
        if arguments:
            proxy = _metered_proxy(meter, subject, tally=Tally(meter, len(gap)))
            arguments = (proxy, *arguments[1:])
        return function(*arguments)
    start, end = integer_at(arguments, 2, 1), integer_at(arguments, 3, len(items) - 1)
    tally = Tally(meter, len(gap))
    if start <= end and not 0 < start <= end < len(items):
        return function(_metered_proxy(meter, subject, tally=tally), *arguments[1:])

    def join(low: int, high: int, *given: Value) -> Results:
        run = items[low : high + 1] if low <= high else []
        meter.handle(len(run), STRING_SIZE)
        tally.add(size_of(run) + len(gap) * max(len(run) - 1, 0))
        return function(*given)

    if end - start < _SHORT_RANGE or not (gap or at(arguments, 1) in (None, "")):
        text = join(start, end, *arguments)
    else:
        pieces: list[str] = []
        for low in range(start, end + 1, _SHORT_RANGE):
            high = min(low + _SHORT_RANGE - 1, end)
            pieces.append(str(join(low, high, subject, gap, low, high)))
        meter.reserve(size_of(pieces))
        text = gap.join(pieces)
    meter.check_size(size_of([first(text)]))
    return text


def _move(meter: Meter, function: Function, arguments: Arguments) -> Results:
    count = max(integer_at(arguments, 2) - integer_at(arguments, 1) + 1, 0)
    source, target = at(arguments, 0), at(arguments, 4)
    target = source if target is None else target
    if count <= _SHORT_RANGE or len(arguments) < 4:
        meter.charge(count := min(count, _SHORT_RANGE))
        meter.reserve(count * ITEM_SIZE)
        meter.owe(count * ENTRY_SIZE // 2)
        return function(*arguments)
    proxy = _metered_proxy(meter, target, "__newindex")
    function(proxy if source is target else source, *arguments[1:4], proxy)
    return target


def _sort(meter: Meter, function: Function, arguments: Arguments) -> Results:
    items, order = _plain_items(at(arguments, 0)), at(arguments, 1)
    if items is not None and chunk_of(order):
        return function(*arguments)
    if items is not None and order is None and _pay_for_native_sort(meter, items):
        return function(*arguments)
    proxy = _metered_proxy(meter, at(arguments, 0), compares=True)
    return function(proxy, order) if arguments else function()


def _pay_for_native_sort(meter: Meter, items: list[Value]) -> bool:
    if meter.max_seconds and len(items) > _LONGEST_SORT:
        return False
    meter.handle(len(items), 2 * _REFERENCE_SIZE)
    kinds = set(map(type, items[1:]))
    size = size_of(items) if kinds == {str} else 0
    if kinds not in ({int}, {str}) or size > BYTES_PER_STEP * _LONGEST_SORT:
        return False
    meter.charge(len(items) + size // BYTES_PER_STEP)
    return True


def _pack(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.reserve(TABLE_SIZE + len(arguments) * ITEM_SIZE)
    return function(*arguments)


def _unpack(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if not arguments:
        return function()
    if (items := _plain_items(subject := arguments[0])) is None:
        return function(_metered_proxy(meter, subject), *arguments[1:])
    count = integer_at(arguments, 2, len(items) - 1) - integer_at(arguments, 1, 1) + 1
    if 0 < count < MOST_RESULTS:
        meter.handle(count, 2 * _REFERENCE_SIZE)
    return function(*arguments)


def _by_key(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if len(arguments) > 1:
        meter.key(arguments[1])
    return function(*arguments)


def _rawset(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if at(arguments, 2) is not None:
        meter.reserve(ENTRY_SIZE)
    return _by_key(meter, function, arguments)


def _rawequal(meter: Meter, function: Function, arguments: Arguments) -> Results:
    meter.equate(at(arguments, 0), at(arguments, 1))
    return function(*arguments)


def _setmetatable(meter: Meter, function: Function, arguments: Arguments) -> Results:
    if isinstance(metatable := at(arguments, 1), Table):
        is_new = metatable.hash_ is NO_ENTRIES or metatable.watch_ is None
        meter.reserve(TABLE_SIZE + is_new * _METATABLE_SIZE)
    return function(*arguments)


TABLE_COSTS: Final[dict[str, Cost]] = {
    "_G.next": _by_key,
    "_G.rawequal": _rawequal,
    "_G.rawget": _by_key,
    "_G.rawset": _rawset,
    "_G.setmetatable": _setmetatable,
    "_G.unpack": _unpack,
    "table.concat": _concat,
    "table.insert": _insert,
    "table.move": _move,
    "table.pack": _pack,
    "table.remove": partial(_shift, with_position=2),
    "table.sort": _sort,
    "table.unpack": _unpack,
}
