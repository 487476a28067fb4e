"""Both kinds of `for`, and the library's iterators, which they run natively."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import count as count_from
from types import FunctionType
from typing import Any, Final, TypeAlias, overload

from intopy.runtime.lua.core.errors import describe_type, fault
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Results,
    Table,
    Userdata,
    Value,
    truthy,
    wrap,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    check_any,
    check_integer,
    check_table,
    to_number,
)
from intopy.runtime.lua.operations.calls import Argument, callee, take
from intopy.runtime.lua.operations.closing import closing
from intopy.runtime.lua.operations.indexing import index, inherited, may_inherit_items
from intopy.runtime.lua.tables.raw import raw_get
from intopy.runtime.lua.tables.traversal import raw_next, raw_pairs

# An iterator function of the library may have a `native_`, which a loop uses instead
# of calling it: the number of results in a row, and a Python iterator over the rows.
# That shares its position with the function, never fails, and gives no nil.
NativeIterator: TypeAlias = tuple[int, Iterator[Results]]
_NOT_NATIVE: Final[NativeIterator] = 0, iter(())
# No loop that starts from a small number runs long enough to count this high.
_FAR: Final = 2.0**60


@overload
def numeric_range(first: int, limit: Value, step: int = 1) -> Iterable[int]: ...  # type: ignore[overload-overlap]
@overload
def numeric_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]: ...
def numeric_range(first: Value, limit: Value, step: Value = 1) -> Iterable[float]:
    """The values of `for v = first, limit, step`."""
    if type(first) is int and type(step) is int:
        if not step:
            raise fault("'for' step is zero")
        if type(limit) is not int:
            if type(limit) is float and step == 1:
                if limit < _FAR and limit > -_FAR:
                    return range(first, math.floor(limit) + 1)
                if limit >= _FAR and first < 0x3FFF_FFFF:
                    return count_from(first)
            limit = integer_limit(_loop_number(limit, "limit"), step)
        return range(first, limit + 1 if step > 0 else limit - 1, step)
    if type(limit) is not float and type(limit) is not int:
        limit = _loop_number(limit, "limit")
    if type(step) is not float and type(step) is not int:
        step = _loop_number(step, "step")
    if type(first) is not float and type(first) is not int:
        first = _loop_number(first, "initial value")
    if not step:
        raise fault("'for' step is zero")
    return _float_range(first * 1.0, limit * 1.0, step * 1.0)


def _loop_number(value: Value, role: str) -> float:
    number = to_number(value)
    if number is None:
        raise fault(f"bad 'for' {role} (number expected, got {describe_type(value)})")
    return number


def integer_limit(limit: float, step: int) -> int:
    if MIN_INTEGER <= limit <= MAX_INTEGER:
        return math.floor(limit) if step > 0 else math.ceil(limit)
    if limit > 0:
        return MAX_INTEGER if step > 0 else MAX_INTEGER + 1
    return MIN_INTEGER - 1 if step > 0 else MIN_INTEGER


def _float_range(value: float, limit: float, step: float) -> Iterator[float]:
    """A NaN lets the first iteration run, and no other."""
    if step > 0.0:
        if not limit < value:
            yield value
            while (value := value + step) <= limit:
                yield value
    elif not value < limit:
        yield value
        while (value := value + step) >= limit:
            yield value


@builtin
def lua_next(table: Value = MISSING, key: Value = None, *_: Value) -> Results:
    return raw_next(table if isinstance(table, Table) else check_table(table, 1), key)


@builtin
def pairs(value: Value = MISSING, *_: Value) -> Results:
    if isinstance(value, Table) and value.meta_ is None:
        return lua_next, value, None
    handler = _iteration_handler(value, "__pairs")
    if handler is None:
        return lua_next, value, None
    return take(current_state().version.pairs_results, callee(handler)(value))


@builtin
def closing_pairs(value: Value = MISSING, *_: Value) -> Results:
    """Lua 5.5's `pairs`, whose fourth result a loop will close."""
    if isinstance(value, Table) and value.meta_ is None:
        return lua_next, value, None, None
    handler = _iteration_handler(value, "__pairs")
    if handler is None:
        return lua_next, value, None, None
    return take(4, callee(handler)(value))


@builtin
def ipairs(value: Value = MISSING, *_: Value) -> Results:
    if isinstance(value, Table) and value.meta_ is None:
        return _next_item, value, 0
    handler = _iteration_handler(value, "__ipairs")
    return (
        (_next_item, value, 0) if handler is None else take(3, callee(handler)(value))
    )


def _iteration_handler(value: Value, event: str) -> Value:
    """The metamethod that `pairs` or `ipairs` calls, if its argument needs one."""
    version = current_state().version
    handler = metamethod(value, event)
    # A host's containers have nothing else to go by.
    is_hosted = isinstance(value, Userdata) and type(value) is not Userdata
    is_heeded = event in version.table_events or (is_hosted and event == "__pairs")
    if handler is not None and is_heeded:
        return handler
    if not (version.has_raw_sequences and version.names_missing_table):
        check_any(value, 1)
    if version.has_raw_sequences:
        check_table(value, 1)
    return None


@builtin
def _next_item(table: Value = None, position: Value = MISSING, *_: Value) -> Results:
    following = wrap(check_integer(position, 2) + 1)
    is_plain = isinstance(table, Table) and table.meta_ is None
    if is_plain or not current_state().version.has_raw_sequences:
        item = index(table, following)
    else:
        item = raw_get(check_table(table, 1), following)
    if item is None:
        return None if "__pairs" in current_state().version.table_events else ()
    return following, item


@builtin
def inherited_item(table: Table, position: int) -> Value:
    """An `__index` that a native loop reaches must see `ipairs` as its caller."""
    if current_state().version.has_raw_sequences:
        return raw_get(table, position)
    is_past_the_end = position == len(table.array_)
    return inherited(table, position) if is_past_the_end else table[position]


def each_item(table: Value, position: int = 1) -> Iterator[tuple[int, Value]]:
    """The rows of `for i, v in ipairs(table)`."""
    if not isinstance(table, Table):
        while isinstance(row := _next_item(table, position - 1), tuple):
            yield position, row[1]
            position += 1
        return
    while True:
        if position <= table.size_:
            item = table.array_[position]
        elif table.meta_ is None:
            item = None if position == len(table.array_) else table[position]
        elif position == len(table.array_) and not may_inherit_items(table.meta_):
            return
        else:
            item = inherited_item(table, position)
        if item is None:
            return
        yield position, item
        position += 1


def each_raw_item(table: Value) -> Iterator[tuple[int, Value]]:
    """The same, where `ipairs` itself refuses other values, or heeds `__ipairs`."""
    if isinstance(table, Table) and table.meta_ is None:
        return each_item(table)
    # Inference doesn't rely on the type of a key that `__ipairs` may give.
    return iterate_rows(2, ipairs(table))  # type: ignore[return-value]


def each_pair(table: Value) -> Iterator[tuple[Value, ...]]:
    """The rows of `for k, v in pairs(table)`."""
    if isinstance(table, Table) and table.meta_ is None:
        return raw_pairs(table)
    return entries(pairs, table)


def entries(
    function: Value, table: Argument = ..., /, *rest: Value
) -> Iterator[tuple[Value, ...]]:
    """The rows of `for k, v in function(table)`, quickest for `pairs` and `ipairs`."""
    if table is ...:
        return iterate_rows(2, callee(function)())
    if function is ipairs and isinstance(table, Table):
        metatable = table.meta_
        if metatable is None or "__ipairs" not in metatable.hash_:
            return each_item(table)
    if (function is pairs or function is closing_pairs) and isinstance(table, Table):
        metatable = table.meta_
        if metatable is None or "__pairs" not in metatable.hash_:
            return raw_pairs(table)
    return iterate_rows(2, callee(function)(table, *rest))


def iterate_rows(count: int, loop: Results) -> Iterator[tuple[Value, ...]]:
    """The rows of a generic `for` with `count` variables, two or more."""
    if type(loop) is FunctionType:
        native: NativeIterator = getattr(loop, "native_", _NOT_NATIVE)
        if native[0] == count:
            return native[1]  # type: ignore[return-value]  # several results each
        return _rows(count, loop, None, None)
    step, subject, control, closed = take(4, loop)
    if truthy(closed) and current_state().version.has_attributes:
        _reject_closing_value(closed)
    if count == 2 and isinstance(subject, Table):
        if control is None and _is_next(step):
            return raw_pairs(subject)
        if step is _next_item and type(control) is int and not control:
            return each_item(subject)
    return _rows(count, step, subject, control)


def _is_next(step: Value) -> bool:
    """Under limits, `next` has a wrapper."""
    return step is lua_next or (
        type(step) is FunctionType and getattr(step, "__wrapped__", None) is lua_next
    )


def _rows(count: int, step: Value, subject: Value, control: Value) -> Iterator[Any]:
    """Tuples of `count` values, but one value comes bare."""
    function = callee(step)
    while count == 1:
        results = function(subject, control)
        if isinstance(results, tuple):
            results = results[0] if results else None
        if results is None:
            return
        yield results
        control = results
    while True:
        row = function(subject, control)
        if type(row) is not tuple or len(row) != count:
            row = take(count, row)
        control = row[0]
        if control is None:
            return
        yield row


def iterate(loop: Results) -> Iterator[Value]:
    """The rows of a generic `for` with one variable."""
    if type(loop) is FunctionType:
        native: NativeIterator = getattr(loop, "native_", _NOT_NATIVE)
        if native[0] == 1:
            return native[1]  # type: ignore[return-value]  # one result each
        return _rows(1, loop, None, None)
    step, subject, control, closed = take(4, loop)
    if closed is not None or _is_next(step):
        return (row[0] for row in iterate_rows(2, loop))
    return _rows(1, step, subject, control)


def _reject_closing_value(closed: Value) -> None:
    """A loop over `pairs` or `gmatch` has no `with`, so can't see an error go by."""
    with closing(closed, "(for state)"):
        raise fault(
            "a replaced pairs, ipairs or gmatch can't give a loop a closing value;"
            " put its four results in locals, and loop over those"
        )


class closing_loop(closing):
    """Closes the fourth value of a generic `for`, and gives the other three."""

    __slots__ = ("loop",)

    def __init__(self, loop: Results) -> None:
        if type(loop) is tuple and len(loop) > 3 and loop[3] is not None:
            super().__init__(loop[3], "(for state)")
            loop = loop[:3]
        else:
            self.value = None
        self.loop = loop

    def __enter__(self) -> Results:  # type: ignore[override]
        return self.loop
