"""`Border`: converts a port's typed values to Lua's, and back with checks."""

from __future__ import annotations

from collections import abc
from sys import _getframe
from types import FunctionType, ModuleType, UnionType
from typing import TYPE_CHECKING, Any, Final, TypeVar

from intopy.runtime.lua.core import exceptions
from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    Coroutine,
    Function,
    HostReference,
    Results,
    StandIn,
    Table,
    Userdata,
    Value,
    false,
    from_text,
    true,
    type_name,
)
from intopy.runtime.lua.ported import adoption, functions, modules, views
from intopy.runtime.lua.ported.adoption import CONTAINERS
from intopy.runtime.lua.ported.compiled import is_compiled_function
from intopy.runtime.lua.ported.contents.base import Contents, describe, normal_key
from intopy.runtime.lua.ported.contents.members import layout_of
from intopy.runtime.lua.ported.contents.objects import (
    ClassContents,
    ModuleContents,
)
from intopy.runtime.lua.ported.declared import (
    OBJECT,
    RESULTS,
    UNDECLARED,
    VALUE,
    Declared,
    declared_by,
)
from intopy.runtime.lua.ported.registry import PORTS, raiser_of
from intopy.runtime.lua.ported.views import container_view, contents_of, instance_view
from intopy.runtime.typed_lua.public_errors import LuaError, PortError
from intopy.runtime.typed_lua.raising import error_object

if TYPE_CHECKING:
    from typing_extensions import TypeForm

Expected = TypeVar("Expected")

_LUAS_OWN: Final = (Table, Boolean, Userdata, Coroutine)
_NO_MATCH: Final = object()
_STAND_INS: Final = PORTS.stand_ins.references
_CLASSES: Final = PORTS.classes


def outward(border: Border, value: Any, declared: Declared) -> Value:
    """`Border.outward`. A build compiles it in, which it can do only to a function."""
    same: Value = value
    kind = type(value)
    if declared is VALUE or value is None or kind is float:
        return same
    if kind is str:
        return same if value.isascii() else border._encoded(value)
    if kind is int:
        if MIN_INTEGER <= value <= MAX_INTEGER:
            return same
        raise PortError("Lua's integers have only 64 bits")
    if kind is bool:
        return true if value else false
    reference = _STAND_INS.get(id(value))
    if reference is None or (known := reference()) is None:
        if kind in _CLASSES:
            return instance_view(value, border)
        if kind in CONTAINERS and kind in declared.origins:
            member = declared.origins[kind]
            return container_view(CONTAINERS[kind], value, member, border)
        if kind in CONTAINERS and declared is OBJECT:
            return container_view(CONTAINERS[kind], value, OBJECT, border)
        is_luas = isinstance(value, _LUAS_OWN)
        return same if is_luas else border._stand_in(value, declared)
    if kind in CONTAINERS and isinstance(known, Table):
        contents: Any = known.hash_
        if contents.declared.is_loose and (exact := declared.member(kind)):
            contents.declared = contents.declared if exact.is_loose else exact
    return known


class Border:
    """With `has_text`, typed code's `str` is text. Otherwise it is as Lua's strings."""

    def __init__(self, has_text: bool) -> None:
        self._has_text = has_text

    def open_module(self) -> Table:
        """Readies the calling module for dynamic code, and gives Lua's globals."""
        return modules.open_module(_getframe(1), self)

    def to_lua(self, value: object, declared: object = object) -> Value:
        """The Lua value for a typed one. A container or an object is not copied.

        `declared` is the type of a container, which stores are checked against, or
        that of a lambda or an iterator.
        """
        if (
            value is None
            or type(value) is float
            or type(value) is int
            and MIN_INTEGER <= value <= MAX_INTEGER
        ):
            return value
        if type(value) is str and value.isascii():
            return value
        return self.outward(
            value, OBJECT if declared is object else declared_by(declared)
        )

    def unpadded(self, results: object, declared: object, fewest: int) -> Results:
        """A call's results as Lua's, less the Nones that stand for missing ones."""
        return functions.unpadded(self, results, declared_by(declared), fewest)

    def expect(self, value: Value, declared: TypeForm[Expected]) -> Expected:
        """The typed value for one of Lua's. Raises `PortError` if it has no such type.

        A table becomes the stand-in of the new list, dict or record.
        """
        annotation: Any = declared
        result: Any = value
        # The usual cases go by the annotation itself, which is slow to look up.
        kinds = annotation.__args__ if type(annotation) is UnionType else (annotation,)
        if type(value) in kinds:
            is_plain = type(value) is not str or value.isascii()
        elif (
            isinstance(value, StandIn)
            and not (contents := contents_of(value)).is_adopted
        ):
            is_plain = (
                type(result := contents.original) in kinds
                and type(result) not in CONTAINERS
            )
        else:
            is_plain = Table in kinds and isinstance(value, Table)
        typed: Expected = (
            result if is_plain else self.inward(value, declared_by(annotation))
        )
        return typed

    def as_key(self, value: Value, declared: TypeForm[Expected]) -> Expected | None:
        """The key to look for in a typed dict or set, or None if it can't be one."""
        annotation: Any = declared
        try:
            key: Expected = self.inward(
                normal_key(value), declared_by(annotation), False
            )
        except PortError:
            return None
        return key

    def error_value(self, error: LuaError) -> Value:
        """What `pcall` would give for an error, whichever side raised it."""
        error_object(error)
        if isinstance(error, exceptions.LuaError):
            return error.value
        return (raiser_of(error) or self).outward(error.value, UNDECLARED)

    outward = outward

    def _encoded(self, text: str) -> str:
        try:
            if self._has_text:
                return from_text(text)
            text.encode("latin-1")
        except UnicodeError as error:
            raise PortError(f"no Lua string stands for {text[:40]!a}") from error
        return text

    def _stand_in(self, value: Any, declared: Declared) -> Value:
        for origin, contents in CONTAINERS.items():
            if isinstance(value, origin):
                member = declared.member(origin) or declared.member(list)
                loose = OBJECT if declared is OBJECT else UNDECLARED
                return container_view(contents, value, member or loose, self)
        if type(value) is FunctionType or is_compiled_function(value):
            return self._function(value, declared)
        if isinstance(value, HostReference):
            if value.__bridge__.state is not DEFAULT_STATE:
                raise PortError("a port can't use the values of a LuaRuntime")
            return self.outward(value.__value__, VALUE)
        if isinstance(value, ModuleType):
            if (exports := getattr(type(value), "lua_exports", None)) is not None:
                return self.outward(exports, OBJECT)
            return views.new_view(ModuleContents(value, declared, self))
        if isinstance(value, type):
            return views.new_view(ClassContents(value, declared, self))
        if isinstance(value, (int, float, str)):
            # A subclass's instance, such as an enum's member, gives its plain value.
            return self.outward(value.__getnewargs__()[0], declared)
        if isinstance(value, (bytes, bytearray)):
            return value.decode("latin-1")
        if isinstance(value, abc.Iterator):
            row = (declared.member(abc.Iterator) or declared).argument(0)
            return functions.lua_iterator(self, value, row)
        if type(value).__module__ in ("builtins", "functools"):
            if not callable(value):
                raise PortError(f"no Lua value stands for {value!r:.40}")
            return self._function(value, declared)
        PORTS.classes.add(type(value))
        return instance_view(value, self)

    def _function(self, function: Function, declared: Declared) -> Function:
        if Function in declared.origins:
            return function
        member = declared.member(abc.Callable) or UNDECLARED
        return functions.lua_function(self, function, member)

    def inward(self, value: Value, declared: Declared, adopts: bool = True) -> Any:
        """Without `adopts`, no table is changed, and so an ordinary one may not fit."""
        kind = type(value)
        if kind in declared.unchanged or declared is VALUE or declared is RESULTS:
            return value
        origins = declared.origins
        if isinstance(value, Table):
            if isinstance(value, StandIn):
                contents = contents_of(value)
                if contents.declared in declared.members and not contents.is_adopted:
                    return contents.original
            elif Table in origins:
                return value
        if (
            (kind is str and str in origins)
            or (kind is Boolean and bool in origins)
            or declared is OBJECT
            or declared is UNDECLARED
        ):
            return self._as_object(value)
        for member in declared.members:
            if (found := self._matching(value, member)) is not _NO_MATCH:
                return found
        if isinstance(value, HostReference):
            return self.inward(self.outward(value, OBJECT), declared, adopts)
        if adopts and isinstance(value, StandIn):
            views.release(value)
        if adopts and isinstance(value, Table) and not isinstance(value, StandIn):
            for member in declared.members:
                if adoption.fits(value, member):
                    return adoption.adopted(self, value, member)
        got = describe(value)
        if isinstance(value, StandIn):
            got = f"a ported {contents_of(value).name()}"
        raise PortError(f"expected {declared}, got {got}")

    def _as_object(self, value: Value) -> object:
        if type(value) is str:
            if self._has_text and not value.isascii():
                return value.encode("latin-1").decode("utf-8", "surrogateescape")
            return value
        if isinstance(value, StandIn):
            contents = contents_of(value)
            if contents.is_adopted:
                contents.check_complete()
            return contents.original
        if type(value) is Boolean:
            return value is true
        if value is None or isinstance(value, (int, float)):
            return value
        if not isinstance(value, _LUAS_OWN) and callable(value):
            if (original := getattr(value, "stands_for_", None)) is not None:
                return original
            return functions.python_function(self, value, Declared(abc.Callable))
        from intopy.runtime.lua.ported.proxies import proxy_for

        return proxy_for(self, "utf-8" if self._has_text else "latin-1", value)

    def _matching(self, value: Value, declared: Declared) -> object:
        """Converts a value that needs no change to have a type, which is no union."""
        origin = declared.origin
        if origin in _LUAS_OWN:
            return value if isinstance(value, origin) else _NO_MATCH
        if isinstance(value, StandIn):
            is_match = self._has_type(contents_of(value), declared)
            return self._as_object(value) if is_match else _NO_MATCH
        if callable(value) and type_name(value) == "function":
            if origin is abc.Callable:
                return functions.python_function(self, value, declared)
            if origin is abc.Iterator:
                return functions.python_iterator(self, value, declared)
            return value if origin is Function else _NO_MATCH
        return _NO_MATCH

    def _has_type(self, contents: Contents, declared: Declared) -> bool:
        origin, original = declared.origin, contents.original
        if origin is type:
            bases = declared.argument(0).members
            return isinstance(original, type) and any(
                not isinstance(it.origin, type) or it.origin in original.__mro__
                for it in bases
            )
        if origin not in type(original).__mro__:
            return _follows_protocol(original, origin)
        if origin not in CONTAINERS or _covers(declared, contents.declared):
            return True
        if not contents.declared.is_loose:
            return False
        # Only the items can tell, and from now on stores must keep to the type.
        try:
            for part, wanted in type(contents)(original, declared, self).parts():
                back = self.inward(self.outward(part, UNDECLARED), wanted, False)
                if back is not part and not (type(part) is str and back == part):
                    return False
        except PortError:
            return False
        contents.declared = declared
        return True


def _follows_protocol(original: object, origin: object) -> bool:
    if not (isinstance(origin, type) and vars(origin).get("_is_protocol")):
        return False
    layout = layout_of(origin)
    names = (
        it for it in (*layout.fields, *layout.inherited) if layout.names.in_lua(it)
    )
    return origin is not Function and all(hasattr(original, it) for it in names)


def _covers(wanted: Declared, actual: Declared) -> bool:
    """Whether two types are the same, but for the parts that the first leaves open."""
    if wanted == actual or not wanted.arguments and wanted.origin is actual.origin:
        return True
    if wanted in (OBJECT, UNDECLARED):
        # Lua's strings and booleans are not in Python's form.
        return actual is not VALUE
    return (
        wanted.origin is actual.origin
        and len(wanted.arguments) == len(actual.arguments)
        and all(map(_covers, wanted.arguments, actual.arguments))
    )


TEXT: Final = Border(has_text=True)
BYTES: Final = Border(has_text=False)
