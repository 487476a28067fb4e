"""Python objects as Lua values. A script sees only the attributes that are granted."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Final, TypeAlias

from intopy.runtime.cpython.weak_containers import WeakValues
from intopy.runtime.lua.core.values import Function, Table, Userdata, Value
from intopy.runtime.lua.interop.callbacks import callback
from intopy.runtime.lua.interop.containers import container_metatable
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.interop.proxies import LuaObject
from intopy.runtime.typed_lua.public_errors import LuaError

# Given an object, a name and whether it is being set; gives the name to use, or raises.
AttributeFilter: TypeAlias = Callable[[Dynamic, Dynamic, bool], str | bytes]

_METHODS: Final = (MethodType, BuiltinMethodType)
_ROUTINES: Final = (FunctionType, partial, *_METHODS)
_CONTAINERS: Final = (dict, list, tuple)
_STRINGS: Final = (str, bytes, bytearray, memoryview)


class PythonObject(Userdata):
    __slots__ = ("held_",)

    def __init__(self, held: object, metatable: Table) -> None:
        super().__init__(metatable)
        self.held_ = held


class ObjectRegistry:
    """Gives each Python object one Lua value, for as long as Lua holds that value."""

    def __init__(self, bridge: Converter, granted: AttributeFilter | None) -> None:
        self._bridge = bridge
        self._granted = granted
        self._functions: WeakValues[object, Function] = WeakValues()
        self._objects: WeakValues[int, PythonObject] = WeakValues()
        self._live: WeakValues[int, PythonObject] = WeakValues()
        self._live_metatable: Table | None = None
        self._metatable = bridge.state.classes.new_table()
        for event, handler in (
            ("__index", self._read),
            ("__newindex", self._write),
            ("__call", self._call),
            ("__tostring", self._describe),
        ):
            self._metatable[event] = callback(bridge, handler)

    def wrappers(self) -> list[PythonObject]:
        return [*self._objects.values(), *self._live.values()]

    def to_lua(self, value: object) -> Value:
        """A callable is a function, unless it may have attributes to show."""
        if not callable(value) or (self._granted and not isinstance(value, _ROUTINES)):
            return self.opaque(value)
        # Python makes a new method object for each use.
        key = value if isinstance(value, _METHODS) else id(value)
        function = self._functions.get(key)
        if function is None:
            function = self._functions[key] = callback(self._bridge, value)
        return function

    def opaque(self, value: object) -> PythonObject:
        known = self._objects.get(id(value))
        if known is None:
            known = self._objects[id(value)] = PythonObject(value, self._metatable)
        return known

    def shared(self, value: object) -> object:
        """Wraps a container as userdata, so that it enters Lua without being copied."""
        if isinstance(value, _CONTAINERS):
            return LuaObject(self._bridge, self.opaque(value))
        return value

    def live(self, value: object) -> object:
        """As `shared`, but Lua indexes the container as it would a table."""
        if isinstance(value, (LuaObject, *_STRINGS)):
            return value
        if not isinstance(value, (Mapping, Sequence)):
            return value
        known = self._live.get(id(value))
        if known is None:
            if self._live_metatable is None:
                self._live_metatable = container_metatable(self._bridge, self._live)
            known = self._live[id(value)] = PythonObject(value, self._live_metatable)
        return LuaObject(self._bridge, known)

    def _checked(self, owner: object) -> Dynamic:
        """A script can call a metamethod with any value, so the owner is checked."""
        if id(owner) not in self._objects:
            raise LuaError("not a Python object")
        return owner

    def _attribute(self, owner: object, name: object, is_setting: bool) -> str:
        if self._granted is None:
            raise LuaError(
                "attempt to index a Python object, whose attributes are hidden"
            )
        allowed = self._granted(owner, name, is_setting)
        return allowed.decode() if isinstance(allowed, bytes) else allowed

    def _read(self, owner: object, key: object) -> object:
        if isinstance(self._checked(owner), _CONTAINERS):
            return self.shared(self._checked(owner)[key])
        if not self._shows_items(owner):
            return self._read_attribute(owner, key)
        try:
            return self.live(self._checked(owner)[key])
        except (LookupError, TypeError):
            # Its methods stay within reach.
            if isinstance(key, (str, bytes)):
                with suppress(AttributeError):
                    return self._read_attribute(owner, key)
            raise

    def _shows_items(self, owner: object) -> bool:
        return self._granted is not None and hasattr(type(owner), "__getitem__")

    def _read_attribute(self, owner: object, key: object) -> object:
        found = getattr(owner, self._attribute(owner, key, False))
        if isinstance(found, _METHODS) and (
            found.__self__ is owner or found.__self__ is type(owner)
        ):
            return partial(self._call_method, found)
        return self.live(found)

    def _call_method(
        self, method: MethodType | BuiltinMethodType, *arguments: object
    ) -> object:
        """Serves both `object.method()` and `object:method()`."""
        has_self = bool(arguments) and arguments[0] is method.__self__
        results = method(*arguments[has_self:])
        if type(results) is tuple:
            return tuple(map(self.live, results))
        return self.live(results)

    def _write(self, owner: object, key: object, value: object) -> None:
        if isinstance(self._checked(owner), _CONTAINERS) or self._shows_items(owner):
            self._checked(owner)[key] = value
        else:
            setattr(owner, self._attribute(owner, key, True), value)

    def _call(self, owner: object, *arguments: object) -> object:
        if not callable(owner):
            raise LuaError("attempt to call a userdata value")
        return self._checked(owner)(*arguments)

    def _describe(self, owner: object) -> str:
        if self._granted or isinstance(owner, BaseException):
            return str(self._checked(owner))
        return f"userdata: 0x{id(self._objects.get(id(owner))):014x}"
