"""Showing the table that an imported chunk returned as its module's attributes."""

from __future__ import annotations

import sys
from functools import partial
from itertools import dropwhile
from types import FunctionType, ModuleType
from typing import Final, NoReturn, TypeVar

from intopy.runtime.lua.core.state import DEFAULT_STATE, State
from intopy.runtime.lua.core.values import NO_ENTRIES, Table, Value, is_special
from intopy.runtime.lua.interop.bridge import Bridge
from intopy.runtime.lua.interop.call_wrappers import lua_function_of
from intopy.runtime.lua.interop.protocols import Dynamic
from intopy.runtime.lua.interop.proxies import LuaInstance, LuaObject, LuaTable
from intopy.runtime.lua.operations.calls import callee, take
from intopy.runtime.lua.operations.indexing import index
from intopy.runtime.lua.tables.raw import own_entries

# The result type that the generated caller declares. It is never checked.
Declared = TypeVar("Declared")
Nested = TypeVar("Nested", bound=LuaObject)

IMPORTS: Final = Bridge(DEFAULT_STATE)
_bridges: Final = {DEFAULT_STATE: IMPORTS}
_has_full_depth = False


def bridge_of(state: State) -> Bridge:
    """That of a state which imported modules share."""
    if state not in _bridges:
        _bridges.setdefault(state, Bridge(state)).set_full_depth(_has_full_depth)
    return _bridges[state]


def set_full_depth(is_deep: bool) -> None:
    global _has_full_depth
    _has_full_depth = is_deep
    for bridge in [*_bridges.values()]:
        bridge.set_full_depth(is_deep)


class Bindings:
    """What the typed functions at the end of a generated library call.

    They name a field by its path: `a.b` is a nested field, `a:m` a method of `a`, and
    `::m` a method of the first argument.
    """

    def __init__(
        self, exports: Value, namespace: dict[str, object], bridge: Bridge
    ) -> None:
        self._bridge = bridge
        self._exports = exports
        self._entries = (
            own_entries(exports) if isinstance(exports, Table) else NO_ENTRIES
        )
        self._name = str(namespace.get("__name__"))
        module = sys.modules.get(self._name)
        if module is not None and vars(module) is namespace:
            object.__setattr__(module, "__class__", self._module_class(namespace))

    def call(self, path: str, /, *arguments: object) -> Declared:  # type: ignore[type-var]
        """Calls a field. Several results are a tuple."""
        results: Declared = self._bridge.enter(self._call, None, path, arguments)
        return results

    def run(self, path: str, /, *arguments: object) -> None:
        """Calls a field that returns nothing."""
        self._bridge.enter(self._call, 0, path, arguments)

    def take(self, count: int, path: str, /, *arguments: object) -> Declared:  # type: ignore[type-var]
        """Calls a field for exactly `count` results, as a Lua assignment would."""
        results: Declared = self._bridge.enter(self._call, count, path, arguments)
        return results

    def view(self, results: object, *kinds: type[LuaInstance] | None) -> Declared:  # type: ignore[type-var]
        """Gives each table among the results the class that is named for its place."""
        values: Dynamic = results if len(kinds) > 1 else (results,)
        viewed: Dynamic = tuple(
            (
                kind(self._bridge, value.__value__)
                if kind and type(value) is LuaTable
                else value
            )
            for kind, value in zip(kinds, values, strict=False)
        )
        declared: Declared = viewed if len(kinds) > 1 else viewed[0]
        return declared

    def nested(self, kind: type[Nested], path: str) -> Nested:
        """A table inside, as an instance of the class that declares its functions."""
        nested = kind(self._bridge, self._bridge.enter(self._find, path))
        # Pickled by name, as a function is.
        reduction = _field_of, (self._name, path)
        type.__setattr__(kind, "__reduce__", lambda _: reduction)
        return nested

    def attribute(self, name: str) -> object:
        """The module's `__getattr__`, which reads the field as it is now."""
        value: object = None
        if isinstance(self._exports, Table) and not is_special(name):
            value = LuaObject(self._bridge, self._exports)[name]
        if value is None:
            self._raise_missing(name)
        if (
            lua_function_of(self._bridge, value)
            and _qualified_name(value) == "lua_function"
        ):
            value.__module__ = self._name
            setattr(value, "__qualname__", name)  # noqa: B010
        return value

    def _raise_missing(self, name: str) -> NoReturn:
        raise AttributeError(f"module {self._name!r} has no attribute {name!r}")

    def _find(self, path: str) -> Value:
        found = self._exports
        for name in path.split(".") if path else ():
            found = index(found, name)
        return found

    def _call(self, count: int | None, path: str, given: tuple[object, ...]) -> Dynamic:
        arguments = self._bridge.all_to_lua(given)
        function = self._entries.get(path)
        if type(function) is not FunctionType:
            owner, colon, method = path.rpartition(":")
            if not colon:
                function = self._find(path)
            else:
                if owner != ":":
                    arguments = (self._find(owner), *arguments)
                function = index(arguments[0], method)
        results = callee(function)(*arguments)
        return self._bridge.results(results if count is None else take(count, results))

    def _module_class(self, namespace: dict[str, object]) -> type:
        exports = LuaObject(self._bridge, self._exports)
        names = [key for key in self._entries if type(key) is str]
        # A reload finds the bindings of the first import still in the namespace.
        earlier = _binding_names(namespace)

        def is_field(name: str) -> bool:
            return not is_special(name) and (name in members or name not in namespace)

        def assign(module: ModuleType, name: str, value: object) -> None:
            if is_field(name) and not isinstance(value, ModuleType):
                exports[name] = value
            else:
                ModuleType.__setattr__(module, name, value)

        def delete(module: ModuleType, name: str) -> None:
            if is_field(name):
                self.attribute(name)  # An absent one is an error.
                del exports[name]
            else:
                ModuleType.__delattr__(module, name)

        members: dict[str, object] = {
            # The chunk's own variables and imports must not hide a field.
            name: property(partial(self._shadowed_field, name))
            for name in names
            if name in namespace and name not in earlier and not is_special(name)
        }
        if members:
            # From 3.15, hot code reads a module's globals past its class's properties,
            # unless the class has a hook of its own.
            members["__getattr__"] = lambda _, name: self._raise_missing(name)
        members |= {
            "lua_exports": exports,
            "__setattr__": assign,
            "__delattr__": delete,
            "__all__": property(
                lambda _: namespace.get("__all__") or self._names(namespace)
            ),
            "__dir__": lambda _: [
                *filter(is_special, namespace),
                *self._names(namespace),
            ],
        }
        if callable(self._exports):
            members["__call__"] = lambda _, *arguments: exports(*arguments)
        return type("LuaModule", (ModuleType,), members)

    def _names(self, namespace: dict[str, object]) -> list[str]:
        """The names of the bindings and the fields, but no variable or import."""
        bound = {it for it in _binding_names(namespace) if self._defines(namespace[it])}
        entries = self._bridge.lock.hold(list, self._entries)
        keys = (key for key in entries if type(key) is str and key.isascii())
        # The bindings spell a field such as `len` as `len_`, to hide nothing of
        # Python's.
        names = bound.union(key for key in keys if f"{key}_" not in bound)
        return sorted(name for name in names if name.isidentifier() and name[0] != "_")

    def _defines(self, value: object) -> bool:
        if isinstance(value, ModuleType):
            return value.__name__.startswith(f"{self._name}.")
        return getattr(value, "__module__", None) == self._name

    def _shadowed_field(self, name: str, _: ModuleType) -> object:
        return self.attribute(name)


def _binding_names(namespace: dict[str, object]) -> set[str]:
    """The globals that were defined after the chunk, from the `Bindings` object on."""
    return set(dropwhile(lambda name: type(namespace[name]) is not Bindings, namespace))


def _qualified_name(function: Dynamic) -> str:
    return str(function.__qualname__)


def _field_of(module: str, path: str) -> object:
    from pkgutil import resolve_name

    return resolve_name(f"{module}:{path}")
