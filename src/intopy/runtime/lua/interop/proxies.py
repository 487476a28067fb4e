"""Python's views of Lua's tables and userdata."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from contextlib import suppress
from typing import Final, TypeVar

from intopy.runtime.lua.core.errors import describe_type
from intopy.runtime.lua.core.state import metamethod
from intopy.runtime.lua.core.values import (
    NO_ENTRIES,
    Boolean,
    HostReference,
    Table,
    Userdata,
    Value,
    true,
    truthy,
    type_name,
)
from intopy.runtime.lua.helpers.access import find_method
from intopy.runtime.lua.interop.copying import plain_copy
from intopy.runtime.lua.interop.iteration import Entries, Items, Values, walk
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.operations import operators
from intopy.runtime.lua.operations.arguments import to_string
from intopy.runtime.lua.operations.calls import call, callee
from intopy.runtime.lua.operations.indexing import index, store
from intopy.runtime.lua.tables.raw import raw_get
from intopy.runtime.typed_lua import public_errors

Key = TypeVar("Key")
Item = TypeVar("Item", covariant=True)

_MOST_READERS: Final = 4096


def _operator(
    operation: Callable[..., Value], *events: str, is_reflected: bool = False
) -> Callable[[LuaObject, object], Dynamic]:
    """A special method for an operator. With no metamethod it is `NotImplemented`."""

    def compute(bridge: Converter, operands: tuple[object, ...]) -> object:
        views = [each.__value__ for each in operands if isinstance(each, LuaObject)]
        if all(metamethod(view, event) is None for view in views for event in events):
            return NotImplemented
        result = operation(*bridge.all_to_lua(operands))
        return result if type(result) is bool else bridge.to_python(result)

    def method(view: LuaObject, other: object) -> Dynamic:
        operands = (other, view) if is_reflected else (view, other)
        return view.__bridge__.enter(compute, view.__bridge__, operands)

    return method


def _both_ways(
    operation: Callable[..., Value], *events: str
) -> tuple[Callable[[LuaObject, object], Dynamic], ...]:
    reflected = _operator(operation, *events, is_reflected=True)
    return _operator(operation, *events), reflected


def _unary(event: str, symbol: str) -> Callable[[LuaObject], Dynamic]:
    def compute(bridge: Converter, value: Value) -> object:
        handler = metamethod(value, event)
        if handler is None:
            kind = describe_type(value)
            raise TypeError(f"bad operand for unary {symbol}: a Lua {kind}")
        return bridge.to_python(call(handler, value, value))

    return lambda view: view.__bridge__.enter(compute, view.__bridge__, view.__value__)


class LuaObject(HostReference):
    """A Lua value. Attributes, subscripts, calls and operators follow its metatable."""

    __slots__ = ()

    __bridge__: Converter

    def __init__(self, bridge: Converter, value: Value) -> None:
        _set_bridge(self, bridge)
        _set_value(self, value)

    def __getattr__(self, name: str) -> Dynamic:
        if name[:2] == "__" == name[-2:]:
            raise AttributeError(name)
        if not (isinstance(self.__value__, Table) or _has_event(self, "__index")):
            kind = type_name(self.__value__)
            raise AttributeError(f"a Lua {kind} has no attribute {name!r}")
        if type(self) is LuaTable and len(vars(LuaTable)) < _MOST_READERS:
            setattr(LuaTable, name, _reader(name))
        return self[name]

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value

    def __delattr__(self, name: str) -> None:
        self[name] = None

    def __getitem__(self, key: object) -> Dynamic:
        return self.__bridge__.enter(_read, self.__bridge__, self.__value__, key)

    def __setitem__(self, key: object, value: object) -> None:
        self.__bridge__.enter(_write, self.__bridge__, self.__value__, key, value)

    def __delitem__(self, key: object) -> None:
        self[key] = None

    def __call__(self, *arguments: object) -> Dynamic:
        return self.__bridge__.call(self.__value__, arguments)

    def call_method(self, name: str, /, *arguments: object) -> Dynamic:
        """Lua's `object:name(...)`."""
        return self.__bridge__.enter(_call_method, self, name, arguments)

    def __iter__(self) -> Iterator[Dynamic]:
        bridge = self.__bridge__
        return (bridge.to_python(key) for key, _ in walk(bridge, self.__value__))

    # Otherwise `reversed` would read the indexes from `len - 1` down to 0.
    __reversed__ = None

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LuaObject) or other.__bridge__ is not self.__bridge__:
            return NotImplemented
        if self.__value__ is other.__value__:
            return True
        may_equal = _has_event(self, "__eq") or _has_event(other, "__eq")
        return may_equal and self.__bridge__.enter(
            _equal, self.__value__, other.__value__
        )

    def __hash__(self) -> int:
        """Nothing tells which values `__eq` finds equal, so those all hash alike."""
        return 0 if _has_event(self, "__eq") else id(self.__value__) >> 4

    __lt__, __gt__ = _both_ways(operators.less, "__lt")
    __le__, __ge__ = _both_ways(operators.at_most, "__le", "__lt")
    __add__, __radd__ = _both_ways(operators.add, "__add")
    __sub__, __rsub__ = _both_ways(operators.subtract, "__sub")
    __mul__, __rmul__ = _both_ways(operators.multiply, "__mul")
    __truediv__, __rtruediv__ = _both_ways(operators.divide, "__div")
    __floordiv__, __rfloordiv__ = _both_ways(operators.floor_divide, "__idiv")
    __mod__, __rmod__ = _both_ways(operators.modulo, "__mod")
    __pow__, __rpow__ = _both_ways(operators.power, "__pow")
    __and__, __rand__ = _both_ways(operators.bit_and, "__band")
    __or__, __ror__ = _both_ways(operators.bit_or, "__bor")
    __xor__, __rxor__ = _both_ways(operators.bit_xor, "__bxor")
    __lshift__, __rlshift__ = _both_ways(operators.shift_left, "__shl")
    __rshift__, __rrshift__ = _both_ways(operators.shift_right, "__shr")
    __neg__ = _unary("__unm", "-")
    __invert__ = _unary("__bnot", "~")

    def __repr__(self) -> str:
        if _has_event(self, "__tostring"):
            with suppress(public_errors.LuaError):
                return str(self)
        kind = _as_text(self.__bridge__, describe_type(self.__value__))
        return f"<Lua {kind} at {id(self.__value__):#x}>"

    def __str__(self) -> str:
        return _as_text(
            self.__bridge__, self.__bridge__.enter(to_string, self.__value__)
        )

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def __reduce__(self) -> str | tuple[object, ...]:
        raise TypeError(f"cannot pickle a Lua {type_name(self.__value__)}")


_set_bridge: Final = vars(HostReference)["__bridge__"].__set__
_set_value: Final = vars(HostReference)["__value__"].__set__


def _read(bridge: Converter, owner: Value, key: object) -> object:
    return bridge.to_python(index(owner, bridge.to_lua(key)))


def _write(bridge: Converter, owner: Value, key: object, value: object) -> None:
    store(owner, bridge.to_lua(key), bridge.to_lua(value))


def _call_method(view: LuaObject, name: str, arguments: tuple[object, ...]) -> object:
    bridge = view.__bridge__
    method = callee(find_method(view.__value__, str(bridge.to_lua(name))))
    return bridge.results(method(view.__value__, *bridge.all_to_lua(arguments)))


def _has_event(view: LuaObject, event: str) -> bool:
    """Only a table or a userdata has a metatable that is found without its state."""
    value = view.__value__
    if not isinstance(value, (Table, Userdata)):
        return False
    return view.__bridge__.lock.hold(metamethod, value, event) is not None


def _equal(left: Value, right: Value) -> bool:
    handler = metamethod(left, "__eq")
    if handler is None:
        handler = metamethod(right, "__eq")
    is_comparable = handler is not None and type_name(left) == type_name(right)
    return is_comparable and truthy(call(handler, left, right))


def _as_text(bridge: Converter, string: str) -> str:
    text = bridge.to_python(string)
    return text if isinstance(text, str) else text.decode("utf-8", "replace")


def _reader(name: str) -> property:
    """A property for one field, which is several times as quick as `__getattr__`."""
    key = name if name.isascii() else None

    def read(table: LuaTable[object, object]) -> object:
        bridge = table.__bridge__
        if (owner := bridge.lock.owner) and owner != get_ident():
            return _read_slowly(table, name)
        value = table.__value__.hash_.get(key)
        if type(value) is int or (type(value) is float and bridge.has_integers):
            return value
        if type(value) is str and value.isascii() and bridge.encoding:
            return value
        return table[name] if value is None else bridge.to_python(value)

    return property(read)


class LuaTable(LuaObject, Mapping[Key, Item]):
    """A live view of a table. As in Lua, an absent key gives None, and `len` is `#`."""

    __slots__ = ()

    def __getitem__(self, key: object) -> Item:
        # Only the user's annotations say what it holds.
        item: Item
        # `__getattr__` makes every attribute of a view slow, so each is read once.
        bridge, table = self.__bridge__, self.__value__
        # No call may come between the test of the lock and the read; see `locking`.
        if type(key) is str and key.isascii():
            if (owner := bridge.lock.owner) and owner != get_ident():
                return _read_slowly(self, key)
            item = (entries := table.hash_).get(key)
        elif type(key) is not int or (
            (owner := bridge.lock.owner) and owner != get_ident()
        ):
            return _read_slowly(self, key)
        elif key > 0 and key <= table.size_:
            item = table.array_[key]
            if type(item) is float and bridge.has_integers:
                return item
            entries = NO_ENTRIES
        elif (item := table.hash_.get(key)) is None or key.bit_length() > 63:
            return _read_slowly(self, key)
        kind = type(item)
        if kind is int:
            return item
        if kind is bridge.plain:
            view: Dynamic = HostReference()  # `view_of`, without the call
            view.__bridge__ = bridge
            view.__value__ = item
            view.__class__ = LuaTable
            return view  # type: ignore[no-any-return]
        if kind is float and bridge.has_integers:
            return item
        if kind is str and item.isascii() and bridge.encoding:
            return item
        if item is None:
            if table.meta_ is None and entries is not NO_ENTRIES:
                return item
            return _read_slowly(self, key)
        if kind is Boolean:
            return item is true  # type: ignore[return-value]  # then `Item` is bool
        if isinstance(item, Table):
            item = view_of(bridge, item)
        else:
            item = bridge.to_python(item)
        return item

    def __setitem__(self, key: object, value: object) -> None:
        if type(self.__value__) is self.__bridge__.plain:
            self.__bridge__.lock.hold(_write_plainly, self, key, value)
        else:
            LuaObject.__setitem__(self, key, value)

    __setattr__ = __setitem__  # type: ignore[assignment]  # only a name differs

    def __iter__(self) -> Iterator[Key]:
        return LuaObject.__iter__(self)

    def __len__(self) -> int:
        size: int = self.__bridge__.to_python(
            self.__bridge__.enter(operators.length, self.__value__)
        )
        return size

    def __contains__(self, key: object) -> bool:
        return self[key] is not None

    def get(self, key: object, default: object = None, /) -> Dynamic:
        item = self[key]
        return default if item is None else item

    def keys(self) -> KeysView[Key]:
        return KeysView(Entries(self.__bridge__, self.__value__))

    def values(self) -> ValuesView[Item]:
        return Values(Entries(self.__bridge__, self.__value__))

    def items(self) -> ItemsView[Key, Item]:
        return Items(Entries(self.__bridge__, self.__value__))

    def to_python(self) -> Dynamic:
        """A deep copy: a list if `pairs` gives the keys 1 to n, or else a dict."""
        return self.__bridge__.enter(plain_copy, self.__bridge__, self.__value__)

    def __reduce__(self) -> tuple[Callable[[object], object], tuple[object]]:
        return _itself, (self.to_python(),)


def view_of(bridge: Converter, table: Table) -> Dynamic:
    """A quicker `LuaTable(...)`: the base class has no `__setattr__` to go round."""
    view: Dynamic = HostReference()
    view.__bridge__ = bridge
    view.__value__ = table
    view.__class__ = LuaTable
    return view


def _read_slowly(proxy: LuaTable[Key, Item], key: object) -> Item:
    item: Item
    if proxy.__value__.meta_ is None:
        item = proxy.__bridge__.lock.hold(_read_plainly, proxy, key)
    else:
        item = LuaObject.__getitem__(proxy, key)
    return item


# A table with no metatable runs no Lua code, so these two need only the lock. They test
# again, since it may have gained one while they waited.


def _read_plainly(proxy: LuaObject, key: object) -> Dynamic:
    bridge, table = proxy.__bridge__, proxy.__value__
    if table.meta_ is None:
        return bridge.to_python(raw_get(table, bridge.to_lua(key)))
    return LuaObject.__getitem__(proxy, key)


def _write_plainly(proxy: LuaObject, key: object, value: object) -> None:
    bridge, table = proxy.__bridge__, proxy.__value__
    if type(table) is bridge.plain and (type(key) is str or type(key) is int):
        table[bridge.to_lua(key)] = bridge.to_lua(value)
    else:
        LuaObject.__setitem__(proxy, key, value)


class LuaInstance(LuaObject):
    """A table of an annotated `@class`. Generated bindings add its methods."""

    __slots__ = ()

    def __len__(self) -> int:
        return len(LuaTable(self.__bridge__, self.__value__))

    def __reduce__(self) -> str | tuple[object, ...]:
        return LuaTable(self.__bridge__, self.__value__).__reduce__()


def _itself(value: object) -> object:
    return value
