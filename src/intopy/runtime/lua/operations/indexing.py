"""Reading and storing by key, with metamethods."""

from __future__ import annotations

from typing import Final

from intopy.runtime.lua.core.errors import fault, operand_error
from intopy.runtime.lua.core.state import (
    charge,
    current_state,
    metamethod,
    metatable_of,
)
from intopy.runtime.lua.core.values import NO_ENTRIES, NO_ITEMS, Table, Value
from intopy.runtime.lua.operations.calls import LINKS_PER_STEP, first
from intopy.runtime.lua.operations.deoptimisation import POISON, Poison
from intopy.runtime.lua.tables.raw import (
    LONG_RUN,
    SHORT_ARRAY,
    entry,
    gather_from_two,
    own_entries,
    raw_get,
    raw_set,
    reconsider_array,
    replace_item,
)

# Quicker to loop over than a range.
_STEPS_UP: Final = (None,) * 32
# A site lists the indexed value last, after the name of any method.
_INDEXED: Final = -1


def index(value: Value, key: Value) -> Value:
    if not isinstance(value, Table):
        return inherited(value, key)
    if type(key) is int and key > 0 and key <= value.size_:
        return value.array_[key]
    if value.meta_ is None and (found := value.hash_.get(key)) is not None:
        return found
    return value[key]


def store(value: Value, key: Value, new: Value) -> None:
    """`value[key] = new`. It does the commonest stores itself, to save a slow call."""
    if not isinstance(value, Table):
        return store_absent(value, key, new)
    if new is None:
        pass
    elif type(key) is int and key > 0 and key <= value.size_:
        value.array_[key] = new
        return None
    elif key in (entries := value.hash_):
        if value.watch_ is None:
            entries[key] = new
            return None
        # Constructors often store `self.__index = self` again each time.
        if entries[key] is new:
            return None
    value[key] = new
    return None


def inherited(value: Value, key: Value) -> Value:
    """`value[key]`, where the value does not hold the key itself."""
    metatable = value.meta_ if isinstance(value, Table) else metatable_of(value)
    steps = 0
    while True:
        handler = None if metatable is None else metatable.hash_.get("__index")
        if handler is None:
            if isinstance(value, Table):
                return None
            raise operand_error("index", value, None if steps else _INDEXED)
        if isinstance(handler, Table):
            found = handler.hash_.get(key)
            if found is None and (
                handler.array_ is not NO_ITEMS or handler.hash_ is NO_ENTRIES
            ):
                found = raw_get(handler, key)
            metatable = handler.meta_
            if found is not None or metatable is None:
                return found
        elif callable(handler):
            return first(handler(value, key))
        else:
            metatable = metatable_of(handler)
        value = handler
        steps += 1
        if steps >= LINKS_PER_STEP:
            _follow_long_chain(steps, "__index")


def _follow_long_chain(steps: int, event: str) -> None:
    if steps >= current_state().version.max_index_chain:
        raise fault(f"'{event}' chain too long; possible loop")
    if not steps % LINKS_PER_STEP:
        charge(1)


def inherited_from_tables(table: Table, key: Value) -> Value | Poison:
    """What a table inherits, or `POISON` unless `__index` is a few plain tables."""
    for _ in _STEPS_UP:
        if (metatable := table.meta_) is None:
            return None
        if (parent := metatable.hash_.get("__index")) is None:
            return None
        if not isinstance(parent, Table):
            break
        if (found := parent.hash_.get(key)) is not None:
            return found
        is_elsewhere = parent.array_ is not NO_ITEMS or parent.hash_ is NO_ENTRIES
        if is_elsewhere and (found := raw_get(parent, key)) is not None:
            return found
        table = parent
    return POISON


def may_inherit_items(metatable: Table) -> bool:
    """Each `ipairs` over an object asks this at its end."""
    return metatable.watch_ is None or metatable.watch_.inherits_items


def store_absent(value: Value, key: Value, new: Value) -> None:
    """`value[key] = new`, where the value does not hold the key itself."""
    steps = 0
    while True:
        handler = metamethod(value, "__newindex")
        if handler is None:
            if isinstance(value, Table):
                return raw_set(value, key, new)
            raise operand_error("index", value, None if steps else _INDEXED)
        if key is None or type(key) is float:
            _check_passed_key(value, key)
        if isinstance(handler, Table):
            if raw_get(handler, key) is not None:
                return raw_set(handler, key, new)
        elif callable(handler):
            handler(value, key, new)
            return None
        value = handler
        steps += 1
        if steps >= LINKS_PER_STEP:
            _follow_long_chain(steps, "__newindex")


def _check_passed_key(value: Value, key: Value) -> None:
    if isinstance(value, Table) and not current_state().version.passes_bad_keys:
        entry(key, None)


def _get_item(table: Table, key: Value) -> Value:
    if type(key) is int and key > 0:
        if key <= table.size_:
            return table.array_[key]
        items = table.array_
        if key >= len(items):
            value = table.hash_.get(key)
        else:
            value = items[key]
            if table.meta_ is not None and len(items) > SHORT_ARRAY:
                reconsider_array(table)
    elif (value := table.hash_.get(key)) is not None:
        return value
    elif type(key) is str:
        if table.hash_ is NO_ENTRIES:
            value = own_entries(table).get(key)
    elif type(key) is float:
        value = raw_get(table, key)
    if value is None and (metatable := table.meta_) is not None:
        if metatable.watch_ is not None:
            value = metatable.watch_.copies.get(key)
        return inherited(table, key) if value is None else value
    return value


def set_item(table: Table, key: Value, value: Value) -> None:
    if key in (entries := table.hash_):
        if table.watch_ is not None and key not in table.watch_.untracked:
            pass
        elif value is not None:
            entries[key] = value
            return None
        elif table.cursor_ is None:
            del entries[key]
            return None
        return raw_set(table, key, value)
    if type(key) is not int:
        is_first = entries is NO_ENTRIES and table.meta_ is None
        if is_first and type(key) is str and value is not None:
            own_entries(table)[key] = value
            return None
    elif not (size := table.size_):
        if table.meta_ is not None:
            pass
        elif key > (end := len(table.array_)) or key <= 0:
            if value is None:
                return None
            if entries is not NO_ENTRIES and table.watch_ is None:
                entries[key] = value
                return gather_from_two(table) if key == LONG_RUN else None
        elif key < end:
            return replace_item(table, key, value)
        elif key == 1 and value is not None and 2 not in entries:
            table.array_ = [None, value]
            table.size_ = 1
            return None
    elif value is None:
        if key == size and ((items := table.array_)[key - 1] is not None or key == 1):
            items.pop()
            table.size_ = key - 1
            return None
        if key > 0 and key <= size:
            return replace_item(table, key, value)
    elif key <= size:
        if key > 0:
            table.array_[key] = value
            return None
    elif key == size + 1 and key + 1 not in entries:
        table.array_.append(value)
        table.size_ = key
        return None
    metatable = table.meta_
    if metatable is not None and "__newindex" in metatable.hash_:
        if raw_get(table, key) is None:
            return store_absent(table, key, value)
    elif type(key) is int and key <= len(table.array_) and key > 0:
        pass
    elif entries is NO_ENTRIES:
        # An object keeps its compact form for as long as only known names are stored.
        if type(key) is str and key in type(table).__fields__:
            setattr(table, key, value)
            return delattr(table, key) if value is None else None
    elif table.watch_ is None and type(key) is not float and key is not None:
        if value is not None:
            entries[key] = value
        return None
    return raw_set(table, key, value)


Table.__getitem__ = _get_item  # type: ignore[method-assign]
Table.__setitem__ = set_item  # type: ignore[method-assign]
