"""How generated code reaches into a value that may not be a table."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from types import MethodType, ModuleType
from typing import Any, Final

from intopy.runtime.lua.core.errors import operand_error
from intopy.runtime.lua.core.state import State, current_state, metamethod
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    NO_ITEMS,
    Function,
    Results,
    Table,
    Value,
    is_attribute,
)
from intopy.runtime.lua.metatables.classes import (
    Defaulting,
    Forwarding,
    clear_by_subscript,
)
from intopy.runtime.lua.metatables.metatable_cache import cache_of
from intopy.runtime.lua.operations.calls import (
    Argument,
    callee,
    callee_after_type_error,
    tail_callee,
    tail_function,
)
from intopy.runtime.lua.operations.deoptimisation import (
    Poison,
    deoptimise_if_speculating,
    drop_earlier_failures,
)
from intopy.runtime.lua.operations.indexing import index, inherited, store, store_absent
from intopy.runtime.lua.operations.operators import add, running_length
from intopy.runtime.lua.tables.raw import own_entries, raw_append, set_slot


class View(Table):
    """Lets a value that is not a table be indexed like one. It is not a Lua value."""

    __slots__ = ()

    def __init__(self, value: Value) -> None:
        set_slot(self, "array_", NO_ITEMS)
        set_slot(self, "size_", 0)
        set_slot(self, "hash_", NO_ENTRIES)
        set_slot(self, "meta_", value)

    def __getattr__(self, name: str) -> Value:
        if not is_attribute(name):
            raise AttributeError(name)
        deoptimise_if_speculating()
        drop_earlier_failures()
        return inherited(self.meta_, name)

    def __setattr__(self, name: str, value: Value | Poison) -> None:
        if not isinstance(value, Poison):
            store_absent(self.meta_, name, value)

    __delattr__ = clear_by_subscript

    def __getitem__(self, key: Value) -> Value:
        return inherited(self.meta_, key)

    def __setitem__(self, key: Value, value: Value) -> None:
        store_absent(self.meta_, key, value)


_VIEW_OF_NIL: Final = View(None)


def fields(value: Value) -> Table:
    """A table itself, or a view of any other value, which raises only when indexed."""
    if isinstance(value, Table):
        return value
    return _VIEW_OF_NIL if value is None else View(value)


def viewed(value: Value) -> Value:
    """Undoes `fields`."""
    return value.meta_ if type(value) is View else value


def watch_string_methods(state: State, metatable: Table, methods: Table) -> None:
    """Fills the state's caches of string methods, and has a change invalidate them."""
    shortcuts, module = state.string_methods, state.intact_strings
    shortcuts.update(own_entries(methods))
    vars(module).update(vars(methods))
    cache_of(methods).listener = lambda name: _forget(shortcuts, module, [name])
    cache_of(metatable).listener = lambda event: (
        _forget(shortcuts, module, shortcuts) if event == "__index" else None
    )


def forget_string_methods() -> None:
    """For when strings get another metatable."""
    state = current_state()
    _forget(state.string_methods, state.intact_strings, state.string_methods)


def _forget(
    shortcuts: dict[Value, Value], module: ModuleType, names: Iterable[Value]
) -> None:
    for name in shortcuts.keys() & names:
        shortcuts[name] = vars(module)[str(name)] = None


def find_method(receiver: Value, name: str) -> Value:
    if type(receiver) is str:
        return current_state().string_methods.get(name) or index(receiver, name)
    if isinstance(receiver, Table) and name in type(receiver).__fields__:
        found: Value = getattr(receiver, name)
        return found
    return index(receiver, name)


# Each of the next three finds the usual receivers' methods itself, to save a call.
# Every name without a final underscore passes `is_attribute`.


def method(receiver: Value, name: str) -> Function:
    """`receiver:name`, looked up now and called later."""
    if isinstance(receiver, Defaulting) and name[-1] != "_":
        function: Any = getattr(receiver, name, None)
    elif type(receiver) is not str or not (
        function := current_state().string_methods.get(name)
    ):
        receiver = viewed(receiver)
        function = find_method(receiver, name)
        if receiver is None:
            return partial(callee(function), None)
    try:
        return MethodType(function, receiver)
    except TypeError:
        return MethodType(callee(function), receiver)


def tail_method(receiver: Value, name: str) -> Function:
    """As `tail_function`, for `return receiver:name(...)`."""
    if isinstance(receiver, Defaulting) and name[-1] != "_":
        function: Any = getattr(receiver, name, None)
    elif type(receiver) is not str or not (
        function := current_state().string_methods.get(name)
    ):
        return tail_function(method(receiver, name))
    if next(current_state().tail_call_schedule) is not None and callable(function):
        return MethodType(function, receiver)
    return tail_callee(function, receiver)


def invoke(
    receiver: Value,
    name: str,
    a: Argument = ...,
    b: Argument = ...,
    c: Argument = ...,
    d: Argument = ...,
    e: Argument = ...,
    /,
) -> Value:
    """The first result of `receiver:name(...)`. The name must pass `is_attribute`."""
    if isinstance(receiver, Defaulting):
        function: Any = getattr(receiver, name, None)
    elif type(receiver) is str:
        function = current_state().string_methods.get(name) or index(receiver, name)
    elif isinstance(receiver, Forwarding) and name in type(receiver).__fields__:
        function = getattr(receiver, name)
    else:
        receiver = viewed(receiver)
        function = index(receiver, name)
    while True:
        try:
            if a is ...:
                results: Results = function(receiver)
            elif b is ...:
                results = function(receiver, a)
            elif c is ...:
                results = function(receiver, a, b)
            elif d is ...:
                results = function(receiver, a, b, c)
            elif e is ...:
                results = function(receiver, a, b, c, d)
            else:
                results = function(receiver, a, b, c, d, e)
        except TypeError:
            function = callee_after_type_error(function)
            continue
        if type(results) is not tuple:
            return results  # type: ignore[return-value]  # as in `first`
        return results[0] if results else None


def append(table: Value, value: Value) -> None:
    """`table[#table + 1] = value`."""
    if isinstance(table, Table) and value is not None and type(table) is not View:
        size = table.size_
        if size and size + 2 not in table.hash_:
            table.array_.append(value)
            table.size_ = size + 1
            return
        if table.meta_ is None:
            raw_append(table, value)
            return
    count = running_length(viewed(table))
    handlers = metamethod(count, "__add"), metamethod(1, "__add")
    if not isinstance(count, (int, float)) and handlers == (None, None):
        # The site names the table, which is not to blame for what `__len` gave.
        raise operand_error("perform arithmetic on", count, None)
    key, meter = add(count, 1), current_state().meter
    store(table, key if meter is None else meter.key(key), value)
