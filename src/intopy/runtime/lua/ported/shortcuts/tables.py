"""Reading and storing by key, in tables and through stand-ins."""

from __future__ import annotations

from typing import Any, Final

from intopy.runtime.lua.core import state, values
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.helpers import access
from intopy.runtime.lua.helpers.access import fields
from intopy.runtime.lua.library import base, sequences
from intopy.runtime.lua.metatables import classes
from intopy.runtime.lua.metatables.classes import store_weak
from intopy.runtime.lua.operations import (
    calls,
    deoptimisation,
    indexing,
    loops,
    operators,
)
from intopy.runtime.lua.operations.indexing import inherited_from_tables, set_item
from intopy.runtime.lua.ported.border import Border
from intopy.runtime.lua.ported.contents import containers, objects
from intopy.runtime.lua.ported.contents.members import layout_of
from intopy.runtime.lua.ported.declared import Declared
from intopy.runtime.lua.ported.shortcuts.crossing import (
    CLASSES,
    STAND_IN,
    UNKNOWN,
    from_bare,
    to_lua,
)
from intopy.runtime.lua.ported.shortcuts.values import TABLE, is_shared
from intopy.runtime.lua.tables.raw import own_entries, raw_append

NO_ENTRIES: Final = values.NO_ENTRIES
_PLAIN: Final[Any] = state.DEFAULT_STATE.classes.plain
_SET_ITEM: Final[object] = indexing.set_item
_STORE_WEAK: Final = classes.store_weak
_POISON: Final[object] = deoptimisation.POISON
_VIEW: Final[Any] = access.View
_LIST: Final[Any] = containers.ListContents
_DICT: Final[Any] = containers.DictContents
_INTEGER: Final = Declared(int)
INSTANCE: Final[Any] = objects.InstanceContents
# The runtime gets one in so many reads of tables that have metatables. That is how the
# collector hears of a loop that waits for a weak entry to go.
_SAMPLE: Final = 32


class Counter:
    def __init__(self) -> None:
        self.count = 0


_reads: Final = Counter()
# For each class, the attribute for each key that only its instances can hold.
_attributes: Final[dict[type, dict[str, str]]] = {}


def index(border: Border, value: Value, key: Value) -> Value:
    """Its table may be bare."""
    found = _read(value, key, None) if isinstance(value, TABLE) else UNKNOWN
    return _index(border, value, key) if found is UNKNOWN else found


def bare_index(border: Border, value: Value, key: Value) -> Value:
    """Its result may be bare too."""
    found = _read(value, key, border) if isinstance(value, TABLE) else UNKNOWN
    return _index(border, value, key) if found is UNKNOWN else found


def _index(border: Border, value: Value, key: Value) -> Value:
    if isinstance(key, str) and type(value) in CLASSES:
        found: Value = _attribute(value, key)
        if is_shared(found):
            return found
    return indexing.index(from_bare(border, value), key)


def field(border: Border, value: Any, name: str) -> Value:
    """`fields(value).name`."""
    if type(value) in CLASSES:
        return _index(border, value, name)
    if isinstance(value, STAND_IN):
        return index(border, value, name)
    found: Value = getattr(fields(value), name)
    return found


def _read(table: Any, key: Any, border: Border | None) -> Any:
    """`UNKNOWN` for a hard case. With a border, an instance from there stays bare."""
    contents = table.hash_
    if type(key) is float:
        key = _whole(key)
    if type(contents) is dict:
        return _read_entry(table, contents, key)
    found, kind = UNKNOWN, type(contents)
    if kind is _LIST:
        items = contents.original
        if type(key) is int and type(items) is list:
            found = items[key - 1] if 0 < key <= len(items) else None
    elif kind is _DICT:
        entries = contents.original
        if type(entries) is dict and _is_plain_key(contents, key):
            found = entries.get(key)
    elif kind is INSTANCE and type(key) is str:
        found = _attribute(contents.original, key)
    if is_shared(found) or isinstance(found, TABLE):
        return found
    if type(found) not in CLASSES:
        return UNKNOWN
    return found if contents.border is border else to_lua(contents.border, found)


def _is_plain_key(contents: Any, key: object) -> bool:
    if type(key) is not int:
        return type(key) is str and key.isascii()
    if key > 1:
        return True
    # Python takes True for 1, and False for 0.
    types: tuple[Declared, ...] = contents.declared.arguments
    return len(types) > 0 and types[0] is _INTEGER


def _whole(number: float) -> Any:
    """The integer that a small float equals, or else the float."""
    if -1e15 < number < 1e15 and float(whole := int(number)) == number:
        return whole
    return number


def _read_entry(table: Any, entries: dict[Value, Value], key: Any) -> Any:
    if type(key) is float or type(table) is _VIEW:
        return UNKNOWN
    if type(key) is int:
        items: list[Value] = table.array_
        found: Any = items[key] if 0 < key < len(items) else entries.get(key)
    else:
        if entries is NO_ENTRIES and type(key) is str:
            entries = own_entries(table)
        found = entries.get(key)
    if (metatable := table.meta_) is None:
        return found
    _reads.count = (_reads.count + 1) % _SAMPLE
    if found is None and may_have(metatable, "__index"):
        found = inherited_from_tables(table, key)
    return UNKNOWN if found is _POISON or not _reads.count else found


def may_have(metatable: Any, event: str) -> bool:
    entries = metatable.hash_
    return event in entries if type(entries) is dict else True


def _attribute(instance: object, key: str) -> Any:
    kind: type = type(instance)
    if (names := _attributes.get(kind)) is None:
        layout = layout_of(kind)
        own = layout.keys.items()
        names = {key: name for key, name in own if name not in layout.inherited}
        _attributes[kind] = names
    name = names.get(key)
    return UNKNOWN if name is None else getattr(instance, name, None)


def store(table: Any, key: Value, value: Value) -> None:
    if not _stored(table, key, value):
        indexing.store(table, key, value)


def store_value(value: Value, table: Any, key: Value) -> None:
    """`table[key] = value`, which Python evaluates in this order."""
    if not _stored(table, key, value):
        table[key] = value


def _stored(table: Any, key: Value, value: Value) -> bool:
    kind: Any = type(table)
    method = _SET_ITEM
    if kind is not _PLAIN:
        method = kind.__setitem__ if isinstance(table, TABLE) else None
    if method is _SET_ITEM:
        set_item(table, key, value)
    elif method is _STORE_WEAK:
        store_weak(table, key, value)
    else:
        return False
    return True


def insert(table: Any, value: Value) -> Any:
    if value is None or not is_plain(table):
        return sequences.insert(table, value)
    raw_append(table, value)
    return ()


def length(value: Any) -> Value:
    if type(value) is str:
        return len(value)
    if isinstance(value, TABLE) and value.meta_ is None:
        contents = value.hash_
        if type(contents) is dict:
            items: list[Value] = value.array_
            return len(items) - 1
        listed = contents.original if type(contents) is _LIST else None
        if type(listed) is list and (not listed or listed[-1] is not None):
            return len(listed)
    return operators.length(value)


def item_at(table: Any, key: int) -> Any:
    """For `ipairs`. `UNKNOWN` for a hard case."""
    return _read(table, key, None) if table.meta_ is None else UNKNOWN


def rawget(value: Any, key: Any) -> Value:
    if type(key) is int and is_plain(value):
        found: Value = _read_entry(value, value.hash_, key)
        return found
    return base.rawget(value, key)


def is_empty(value: Any) -> bool:
    """`next(value) == nil`."""
    if not is_plain(value):
        return calls.first(loops.lua_next(value)) is None
    items: list[Value] = value.array_
    return len(items) == 1 and not entries_of(value)


def entries_of(table: Any) -> dict[Value, Value]:
    entries: dict[Value, Value] = table.hash_
    return own_entries(table) if entries is NO_ENTRIES else entries


def is_plain(value: Any) -> bool:
    return isinstance(value, TABLE) and value.meta_ is None and is_ordinary(value)


def is_ordinary(table: Any) -> bool:
    """Whether it is no stand-in."""
    return type(table.hash_) is dict
