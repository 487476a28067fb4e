"""Python's handles on Lua's tables, userdata and coroutines."""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, Final, Protocol, TypeAlias, TypeVar

from intopy.runtime.lua.access import find_method
from intopy.runtime.lua.arguments import to_string
from intopy.runtime.lua.classes import Plain
from intopy.runtime.lua.errors import LuaError
from intopy.runtime.lua.indexing import index, store
from intopy.runtime.lua.library.coroutines import resume
from intopy.runtime.lua.operators import length
from intopy.runtime.lua.tables import own_entries, raw_get
from intopy.runtime.lua.threads import Thread
from intopy.runtime.lua.traversal import raw_pairs
from intopy.runtime.lua.values import (
    NO_ENTRIES,
    Boolean,
    Function,
    Table,
    Value,
    false,
    true,
    type_name,
)

if TYPE_CHECKING:
    from intopy.runtime.lua.face.bridge import Bridge

# What only the running Lua code decides.
Dynamic: TypeAlias = Any
Key = TypeVar("Key")
Item = TypeVar("Item", covariant=True)

_MOST_READERS: Final = 4096


class LuaFunction(Protocol):
    """A Lua function. `lua_type` tells one from a Python function."""

    def __call__(self, *arguments: object) -> Dynamic: ...

    def coroutine(self, *arguments: object) -> LuaCoroutine:
        """A coroutine that will call the function with these arguments."""


class Handle:
    """What a proxy holds. Nothing intercepts the stores of a bare one."""

    __slots__ = ("_bridge", "_value")

    _bridge: Bridge
    _value: Dynamic


class LuaObject(Handle):
    """A Lua value. Attributes, subscripts and calls are Lua's, with metamethods."""

    __slots__ = ()

    def __init__(self, bridge: Bridge, value: Value) -> None:
        _set_bridge(self, bridge)
        _set_value(self, value)

    def __getattr__(self, name: str) -> Dynamic:
        if name[:2] == "__" == name[-2:]:
            raise AttributeError(name)
        if type(self) is LuaTable and len(vars(LuaTable)) < _MOST_READERS:
            setattr(LuaTable, name, _reader(name))
        return self[name]

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value

    def __delattr__(self, name: str) -> None:
        self[name] = None

    def __getitem__(self, key: object) -> Dynamic:
        return self._bridge.enter(_read, self._bridge, self._value, key)

    def __setitem__(self, key: object, value: object) -> None:
        self._bridge.enter(_write, self._bridge, self._value, key, value)

    def __delitem__(self, key: object) -> None:
        self[key] = None

    def __call__(self, *arguments: object) -> Dynamic:
        return self._bridge.call(self._value, arguments)

    def call_method(self, name: str, /, *arguments: object) -> Dynamic:
        """Lua's `object:name(...)`."""
        bridge = self._bridge
        method = bridge.enter(find_method, self._value, str(bridge.to_lua(name)))
        return bridge.call(method, (self, *arguments))

    def __iter__(self) -> Iterator[Dynamic]:
        return (self._bridge.to_python(key) for key, _ in _pairs(self))

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LuaObject) and self._value is other._value

    def __hash__(self) -> int:
        return id(self._value) >> 4

    def __repr__(self) -> str:
        return f"<Lua {type_name(self._value)} at {id(self._value):#x}>"

    def __str__(self) -> str:
        text = self._bridge.to_python(self._bridge.enter(to_string, self._value))
        return text if isinstance(text, str) else text.decode("utf-8", "replace")

    def __reduce__(self) -> str | tuple[object, ...]:
        raise TypeError(f"cannot pickle a Lua {type_name(self._value)}")


_set_bridge: Final = vars(Handle)["_bridge"].__set__
_set_value: Final = vars(Handle)["_value"].__set__


def _read(bridge: Bridge, owner: Value, key: object) -> object:
    return bridge.to_python(index(owner, bridge.to_lua(key)))


def _write(bridge: Bridge, owner: Value, key: object, value: object) -> None:
    store(owner, bridge.to_lua(key), bridge.to_lua(value))


def _pairs(proxy: LuaObject) -> Iterator[tuple[Value, Value]]:
    if not isinstance(proxy._value, Table):
        raise TypeError(f"a Lua {type_name(proxy._value)} is not iterable")
    return raw_pairs(proxy._value)


def _reader(name: str) -> property:
    """Python reaches a property several times as fast as it does `__getattr__`."""
    key = name if name.isascii() else None

    def read(table: LuaObject) -> object:
        value = table._value.hash_.get(key)
        if type(value) is int or type(value) is float:
            return value
        return table[name] if value is None else table._bridge.to_python(value)

    return property(read)


class LuaTable(LuaObject, Mapping[Key, Item]):
    """A live view of a table. As in Lua, an absent key gives None, and `len` is `#`."""

    __slots__ = ()

    def __getitem__(self, key: object) -> Item:
        # Only annotations say what it holds.
        item: Item
        table = self._value
        if type(key) is str and key.isascii():
            item = table.hash_.get(key)
        elif type(key) is int and key > 0 and key < len(table.array_):
            item = table.array_[key]
            if type(item) is float:
                return item
        elif (
            type(key) is not int
            or key.bit_length() > 63
            or (item := table.hash_.get(key)) is None
        ):
            return _read_slowly(self, key)
        kind = type(item)
        if kind is int:
            return item
        if kind is Plain:
            view: Dynamic = Handle()  # `view_of`, without the call
            view._bridge = self._bridge
            view._value = item
            view.__class__ = LuaTable
            return view  # type: ignore[no-any-return]
        if kind is float:
            return item
        if kind is str and item.isascii() and self._bridge.encoding:
            return item
        if item is None:
            if table.meta_ is None and table.hash_ is not NO_ENTRIES:
                return item
            return _read_slowly(self, key)
        if kind is Boolean:
            return item is true  # type: ignore[return-value]  # then `Item` is bool
        if isinstance(item, Table):
            item = view_of(self._bridge, item)
        else:
            item = self._bridge.to_python(item)
        return item

    def __setitem__(self, key: object, value: object) -> None:
        bridge, table = self._bridge, self._value
        if type(table) is Plain and (type(key) is str or type(key) is int):
            table[bridge.to_lua(key)] = bridge.to_lua(value)
        else:
            LuaObject.__setitem__(self, key, value)

    __setattr__ = __setitem__  # type: ignore[assignment]  # only a name differs

    def __iter__(self) -> Iterator[Key]:
        return LuaObject.__iter__(self)

    def __len__(self) -> int:
        size: int = self._bridge.to_python(self._bridge.enter(length, self._value))
        return size

    def __contains__(self, key: object) -> bool:
        return self[key] is not None

    def get(self, key: object, default: object = None, /) -> Dynamic:
        item = self[key]
        return default if item is None else item

    def keys(self) -> KeysView[Key]:
        return KeysView(_Entries(self))

    def values(self) -> ValuesView[Item]:
        return ValuesView(_Entries(self))

    def items(self) -> ItemsView[Key, Item]:
        return ItemsView(_Entries(self))

    def to_python(self) -> Dynamic:
        """A deep copy: a list if the keys are 1 to n, and otherwise a dict."""
        from intopy.runtime.lua.face.copying import plain_copy

        return plain_copy(self._bridge, self._value)

    def __reduce__(self) -> tuple[Callable[[object], object], tuple[object]]:
        return _itself, (self.to_python(),)


def view_of(bridge: Bridge, table: Table) -> Dynamic:
    """A quicker `LuaTable(...)`, as nothing intercepts a bare handle's stores."""
    view: Dynamic = Handle()
    view._bridge = bridge
    view._value = table
    view.__class__ = LuaTable
    return view


def _read_slowly(proxy: LuaTable[Key, Item], key: object) -> Item:
    bridge, table = proxy._bridge, proxy._value
    item: Item
    if table.meta_ is None:
        item = bridge.to_python(raw_get(table, bridge.to_lua(key)))
    else:
        item = LuaObject.__getitem__(proxy, key)
    return item


class LuaInstance(LuaObject):
    """A table of an annotated class. A face derives from it, and adds the methods."""

    __slots__ = ()

    def __len__(self) -> int:
        return len(LuaTable(self._bridge, self._value))

    def __reduce__(self) -> str | tuple[object, ...]:
        return LuaTable(self._bridge, self._value).__reduce__()


def _itself(value: object) -> object:
    return value


class _Entries(Mapping[Key, Item]):
    """A table's own entries, by the rules of a dict."""

    def __init__(self, table: LuaTable[Key, Item]) -> None:
        self._table = table

    def __getitem__(self, key: Key) -> Item:
        bridge = self._table._bridge
        item: Item = bridge.to_python(raw_get(self._table._value, bridge.to_lua(key)))
        if item is None:
            raise KeyError(key)
        return item

    def __iter__(self) -> Iterator[Key]:
        return iter(self._table)

    def __len__(self) -> int:
        table: Table = self._table._value
        return len(table.array_) - table.array_.count(None) + len(own_entries(table))


class LuaCoroutine(LuaObject, Iterator[Dynamic]):
    """Iterates over what a coroutine yields, and then what it returns, if anything."""

    __slots__ = ("_first_arguments",)

    _first_arguments: tuple[object, ...]

    def __init__(
        self, bridge: Bridge, thread: Value, arguments: tuple[object, ...] = ()
    ) -> None:
        super().__init__(bridge, thread)
        object.__setattr__(self, "_first_arguments", arguments)

    def __iter__(self) -> LuaCoroutine:
        return self

    def __next__(self) -> Dynamic:
        return self.send()

    def send(self, *values: object) -> Dynamic:
        """Resumes it, with these as the results of its `coroutine.yield`."""
        if not self:
            raise StopIteration
        arguments = self._first_arguments or values
        object.__setattr__(self, "_first_arguments", ())
        results = self._bridge.enter(_resume, self._bridge, self._value, arguments)
        if not results and not self:
            raise StopIteration
        return self._bridge.results(results)

    def close(self) -> None:
        """Ends it, closing its pending variables."""
        self._bridge.enter(_close, self._value)

    def __bool__(self) -> bool:
        return bool(self._value.status() != "dead")


def _resume(
    bridge: Bridge, thread: Thread, arguments: tuple[object, ...]
) -> tuple[Value, ...]:
    outcome = resume(thread, *bridge.all_to_lua(arguments))
    if not isinstance(outcome, tuple):
        return ()
    if outcome[0] is false:
        raise thread.failure_() or LuaError(outcome[1])
    return outcome[1:]


def _close(thread: Thread) -> None:
    from intopy.runtime.lua.library.coroutines import close

    outcome = close(thread)
    if isinstance(outcome, tuple):
        raise LuaError(outcome[1])


def start_coroutine(
    bridge: Bridge, function: Function, *arguments: object
) -> LuaCoroutine:
    from intopy.runtime.lua.library.coroutines import create

    return LuaCoroutine(bridge, create(function), arguments)
