"""Instances, classes and modules, as the contents of tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FunctionType, MethodType, ModuleType, UnionType
from typing import Any, Final

from intopy.runtime.lua.core.values import Function, Results, Table, Value
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.ported.compiled import REPLACED_METHODS, member_of
from intopy.runtime.lua.ported.contents.base import Contents
from intopy.runtime.lua.ported.contents.members import (
    FIELDS,
    SPECIAL_METHODS,
    Layout,
    Names,
    layout_of,
)
from intopy.runtime.lua.ported.declared import (
    ANY_NUMBER,
    OBJECT,
    UNDECLARED,
    Converter,
    Declared,
    declared_global,
)
from intopy.runtime.lua.ported.functions import constructor, lua_function
from intopy.runtime.lua.ported.python_calls import members_of
from intopy.runtime.lua.ported.signatures import signature_of
from intopy.runtime.lua.tables.constructors import new_table
from intopy.runtime.lua.tables.raw import raw_get
from intopy.runtime.typed_lua.public_errors import PortError

_METHODS: Final = (FunctionType, staticmethod, classmethod)


def _table_of(border: Converter, cls: type) -> Table:
    table = border.outward(cls, OBJECT)
    assert isinstance(table, Table)
    return table


def _own_members(instance: object) -> dict[str, Any]:
    """Those that its class has no field for."""
    own = getattr(instance, REPLACED_METHODS, None)
    return getattr(instance, "__dict__", {}) if own is None else own


class InstanceContents(Contents):
    """An attribute that is None or missing is nil."""

    __slots__ = ("layout", "is_unchecked")

    layout: Layout
    is_unchecked: bool

    # Many are made, and `instance_contents` does that sooner.
    __init__ = object.__init__

    def metatable(self) -> Table | None:
        if self.layout.is_record:
            return None
        return _table_of(self.border, type(self.original))

    def _name_of(self, key: Value) -> str | None:
        if type(key) is not str:
            return None
        if (name := self.layout.keys.get(key)) is not None:
            return name
        own, cls = _own_members(self.original), type(self.original)
        for name in self.layout.names.in_python(key):
            if name in own or isinstance(member_of(cls, name), property):
                return name
        return None

    def _held(self, name: str) -> object:
        layout, original = self.layout, self.original
        if name in layout.inherited and not (
            layout.is_record or isinstance(member_of(type(original), name), property)
        ):
            return _own_members(original).get(name)
        return getattr(original, name, None)

    def read(self, key: Value) -> Value:
        if (name := self._name_of(key)) is None:
            return None
        declared, held = self.layout.types.get(name, UNDECLARED), self._held(name)
        if type(held) is MethodType and self._replaceable(key):
            held = held.__func__
        return self.border.outward(held, declared)

    def _replaceable(self, key: Value) -> str | None:
        """The name of the method, if the port allows for another in its place."""
        cls = type(self.original)
        if (
            type(key) is not str
            or key[:2] == "__"
            or "__lua_patched__" not in vars(cls)
        ):
            return None
        names = self.layout.names.in_python(key)
        return next(
            (it for it in names if type(member_of(cls, it)) is FunctionType), None
        )

    def _replace(self, name: str, value: Value) -> None:
        """Typed code calls the new function with the types of the old."""
        original = self.original
        if value is None:
            _own_members(original).pop(name, None)
            return
        parameters, rest, result = signature_of(member_of(type(original), name))
        listed = (*parameters, *[ANY_NUMBER] * (rest is not None), result)
        function = self.border.inward(value, Declared(Callable, listed))
        if getattr(original, REPLACED_METHODS, ()) is None:
            setattr(original, REPLACED_METHODS, {})
        _own_members(original)[name] = MethodType(function, original)

    def write(self, key: Value, value: Value) -> None:
        layout, original = self.layout, self.original
        if method := self._replaceable(key):
            return self._replace(method, value)
        if (name := self._name_of(key)) is None:
            self.refuse(key, value)
        is_inherited = getattr(type(original), name, None) is not None
        if value is None and is_inherited and name in layout.inherited:
            if layout.is_record or name not in _own_members(original):
                self.refuse(key, value)
            return delattr(original, name)
        declared = layout.types.get(name, UNDECLARED)
        held = self.converted(key, value, declared, getattr(original, name, None))
        try:
            setattr(original, name, held)
        except AttributeError:  # It is frozen, or has no room.
            self.refuse(key, value)

    def walk(self) -> Iterator[Value]:
        layout = self.layout
        for name in {**layout.fields, **_own_members(self.original)}:
            key = layout.names.in_lua(name)
            if key is not None and self._held(name) is not None:
                yield key

    def fill(self, entries: list[tuple[Value, Value]]) -> None:
        layout, original = self.layout, self.original
        given = dict(entries)
        for key, name in layout.keys.items():
            declared, value = layout.types.get(name, UNDECLARED), given.pop(key, None)
            is_optional = declared.admits_nil() and name not in layout.inherited
            if value is not None or is_optional or layout.is_record:
                try:
                    held = self.border.inward(value, declared)
                except PortError as error:
                    raise PortError(
                        f"field {key!r} of {self.name()}: {error}"
                    ) from None
                object.__setattr__(original, name, held)
        for key_left, value in given.items():
            self.refuse(key_left, value)
        # `setmetatable` may come before the stores of the fields.
        self.is_unchecked = not layout.is_record

    def check_complete(self) -> None:
        if self.is_unchecked:
            for key, name in self.layout.keys.items():
                if not hasattr(self.original, name):
                    raise PortError(f"a ported {self.name()} needs the field {key!r}")
            self.is_unchecked = False

    def __bool__(self) -> bool:
        return True


def instance_contents(
    original: object, layout: Layout, border: Converter
) -> InstanceContents:
    contents: InstanceContents = InstanceContents()
    contents.original, contents.border = original, border
    contents.layout, contents.declared = layout, layout.own
    contents.is_adopted = contents.is_unchecked = False
    return contents


class ClassContents(Contents):
    """Its own members, all the metamethods of its instances, and `__index`."""

    __slots__ = ("_layout", "_attributes", "_functions", "omitted")

    def __init__(self, original: Any, declared: Declared, border: Converter) -> None:
        super().__init__(original, Declared(type, (Declared(original),)), border)
        self._layout = layout = layout_of(original)
        # Keys that only Lua's class has, with "*" if it differs in any way.
        self.omitted: set[Value] = {*self._marked("__lua_omits__")}
        # The name of each key that is no method.
        self._attributes: dict[Value, str] = {}
        self._functions: dict[Value, Function] = {}
        for owner in reversed(layout.ancestry):
            for name, member in members_of(owner).items():
                key = layout.names.in_lua(name) or SPECIAL_METHODS.get(name)
                # Lua looks for a metamethod in the metatable alone.
                if key is None or (owner is not original and key[:2] != "__"):
                    continue
                if key in vars(owner).get("__lua_stubs__", "").split():
                    continue
                if isinstance(member, _METHODS):
                    self._functions[key] = self._method(owner, name, member)
                elif not isinstance(member, (*FIELDS, property)):
                    self._attributes[key] = name
        for form in self._marked("__lua_new__"):
            if form != "()" and form[1:] not in self._functions:
                self._functions[form[1:]] = constructor(
                    border, original, form[0] == ":"
                )

    def _marked(self, mark: str) -> list[str]:
        words: str = vars(self.original).get(mark, "")
        return words.split()

    def _method(self, owner: type, name: str, member: Any) -> Function:
        receiver: Declared | None = Declared(owner)
        if type(member) is not FunctionType:
            is_static = type(member) is staticmethod
            receiver = None if is_static else Declared(type, (Declared(owner),))
            member = member.__func__
        elif self._layout.names.in_lua(name) in self._marked("__lua_on_class__"):
            members = Declared(owner), Declared(type, (Declared(owner),))
            receiver = Declared(UnionType, members)
        function = lua_function(self.border, member, UNDECLARED, receiver)
        # Python tries `==` the other way round with the same method.
        mirror = name if name == "__eq__" else f"__r{name[2:]}"
        reflected = member_of(owner, mirror)
        if name not in SPECIAL_METHODS or type(reflected) is not FunctionType:
            return function
        other = lua_function(self.border, reflected, UNDECLARED, receiver)
        return _by_operand(owner, function, other)

    def metatable(self) -> Table | None:
        events: dict[str, Value] = {}
        bases = [_table_of(self.border, it) for it in self._layout.ancestry[1:]]
        if "__lua_base_is_metatable__" in vars(self.original):
            return bases[0]
        if bases:
            is_chain = layout_of(self._layout.ancestry[1]).ancestry
            is_direct = is_chain == self._layout.ancestry[1:]
            events["__index"] = bases[0] if is_direct else _search(bases)
        if "()" in self._marked("__lua_new__"):
            events["__call"] = constructor(self.border, self.original, True)
        for name in self._marked("__lua_call__"):
            events["__call"] = self.read(name) or _search(bases)(None, name)
        if "__lua_has_text__" in vars(self.original):
            events["__tostring"] = _refuse_text
        return new_table(**events) if events else None

    def read(self, key: Value) -> Value:
        if (function := self._functions.get(key)) is not None:
            return function
        if (name := self._attributes.get(key)) is not None:
            declared = self._layout.types.get(name, UNDECLARED)
            return self.border.outward(getattr(self.original, name, None), declared)
        if key in self.omitted:
            raise PortError(f"the port of {self.original.__name__} has no {key!r}")
        return self.border.outward(self.original, OBJECT) if key == "__index" else None

    def write(self, key: Value, value: Value) -> None:
        name, cls = self._attributes.get(key), self.original
        # In Lua, subclasses may have had copies, which a store would not reach.
        if name is None or name in self._layout.final or type.__subclasses__(cls):
            self.refuse(key, value)
        declared = self._layout.types.get(name, UNDECLARED)
        setattr(cls, name, self.converted(key, value, declared, getattr(cls, name)))

    def walk(self) -> Iterator[Value]:
        keys = {"__index": None, **self._attributes, **self._functions}
        return (key for key in keys if key in self)

    def __bool__(self) -> bool:
        return True


def _by_operand(cls: type, function: Function, reflected: Function) -> Function:
    """Lua has one metamethod for what Python splits into `__add__` and `__radd__`."""

    def operate(left: Value = None, right: Value = None, *_: Value) -> Results:
        contents = left.hash_ if isinstance(left, Table) else None
        if isinstance(getattr(contents, "original", None), cls):
            return function(left, right)
        return reflected(right, left)

    return operate


def _refuse_text(*_: Value) -> Results:
    """In Lua, a base or a class library gave the class itself a text."""
    raise PortError("a ported class can't be turned into a string")


def _search(bases: list[Table]) -> Callable[..., Value]:
    def search(_table: Value = None, key: Value = None, *_: Value) -> Value:
        found = (raw_get(base, key) for base in bases)
        return next((it for it in found if it is not None), None)

    return search


class ModuleContents(Contents):
    """The names in `__all__`, or else the public ones that it defines.

    Nothing may be stored, since other modules may have imported a name already.
    """

    __slots__ = ("_names",)

    def __init__(self, original: Any, declared: Declared, border: Converter) -> None:
        super().__init__(original, declared, border)
        self._names = Names(vars(original).get("__lua_names__", {}))

    def name(self) -> str:
        return f"module {self.original.__name__}"

    def metatable(self) -> Table | None:
        name = vars(self.original).get("__lua_call__")
        if name is None:
            return None

        def run(_table: Value = None, *arguments: Value) -> Results:
            if (function := self._global(name)) is None:
                raise PortError(f"the ported {self.name()} can't be called")
            return callee(function)(*arguments)

        return new_table(**{"__call": run})

    def _global(self, name: str) -> Value:
        declared = declared_global(self.original, name)
        return self.border.outward(vars(self.original).get(name), declared)

    def _exports(self, name: str) -> bool:
        namespace = vars(self.original)
        if name == namespace.get("__lua_call__"):
            return False
        if "__all__" in namespace:
            return name in namespace["__all__"]
        value, title = namespace.get(name), namespace["__name__"]
        if name[:1] == "_" or name in ("annotations", "TYPE_CHECKING"):
            return False
        return not isinstance(value, ModuleType) and (
            not callable(value) or getattr(value, "__module__", title) == title
        )

    def read(self, key: Value) -> Value:
        names = self._names.in_python(key) if type(key) is str else ()
        if (name := next(filter(self._exports, names), None)) is None:
            return None
        return self._global(name)

    def walk(self) -> Iterator[Value]:
        keys = map(self._names.in_lua, filter(self._exports, [*vars(self.original)]))
        return (key for key in keys if key in self)

    def __bool__(self) -> bool:
        return True
