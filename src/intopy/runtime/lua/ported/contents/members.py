"""Which attributes of a ported class or module Lua sees, and under what names."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from keyword import iskeyword
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import Any, ClassVar, Final, get_origin

from intopy.runtime.lua.core.values import is_special
from intopy.runtime.lua.ported.compiled import member_of
from intopy.runtime.lua.ported.declared import Declared, annotations_of, declared_by
from intopy.runtime.lua.ported.python_calls import members_of

# The metamethod for each special method, without the underscores of either.
_EVENTS: Final = {
    **{it: it for it in ("add", "sub", "mul", "mod", "pow", "concat")},
    **{it: it for it in ("eq", "lt", "le", "len", "call")},
    **{"truediv": "div", "floordiv": "idiv", "neg": "unm", "str": "tostring"},
    **{"and": "band", "or": "bor", "xor": "bxor", "invert": "bnot"},
    **{"lshift": "shl", "rshift": "shr"},
}
SPECIAL_METHODS: Final = {f"__{name}__": f"__{it}" for name, it in _EVENTS.items()}
# What a class holds for a field of its instances, with slots or when compiled.
FIELDS: Final = (MemberDescriptorType, GetSetDescriptorType)
_PYTHONS_OWN_BASES: Final = ("builtins", "typing", "abc")
_PYTHONS_OWN_MEMBERS: Final = ("_abc_impl", "_is_protocol", "_is_runtime_protocol")


class Names:
    """A keyword has one more underscore in Python. `__lua_names__` lists any others."""

    def __init__(
        self, lua_names: Mapping[str, str], owners: tuple[type, ...] = ()
    ) -> None:
        self._in_lua = {**lua_names}
        self._in_python = {key: name for name, key in lua_names.items()}
        # Python puts one of these before a name with two underscores in a class.
        self._prefixes = tuple(f"_{it.__name__.lstrip('_')}" for it in owners)

    def in_lua(self, name: str) -> str | None:
        if name in self._in_lua:
            return self._in_lua[name]
        if is_special(name) or name in _PYTHONS_OWN_MEMBERS:
            return None
        for prefix in self._prefixes:
            if name.startswith(f"{prefix}__"):
                return name.removeprefix(prefix)
        return name[:-1] if name[-1:] == "_" and iskeyword(name.rstrip("_")) else name

    def in_python(self, key: str) -> list[str]:
        """The names that may stand for a key."""
        if key in self._in_python:
            return [self._in_python[key]]
        if not (key[:2] == "__" or key[-1:] == "_" or iskeyword(key)):
            is_renamed = (
                key in self._in_lua or key[:1] == "_" and self.in_lua(key) != key
            )
            return [] if is_renamed else [key]
        names = [f"{key}_", key, *(prefix + key for prefix in self._prefixes)]
        return [name for name in names if self.in_lua(name) == key]


class Layout:
    """What a class declares, with all that it inherits."""

    def __init__(self, cls: type) -> None:
        self.own = Declared(cls)
        self.ancestry = tuple(
            it for it in cls.__mro__ if it.__module__ not in _PYTHONS_OWN_BASES
        )
        renamed: dict[str, str] = {}
        # The type of each attribute that has one, and the names of the instances'.
        self.types: dict[str, Declared] = {}
        self.fields: dict[str, None] = {}
        self.final: set[str] = set()
        # The names that an instance would inherit, and so a None must not hide.
        self.inherited: set[str] = set()
        for each in reversed(self.ancestry):
            renamed |= vars(each).get("__lua_names__", {})
            for name, annotation in annotations_of(each).items():
                self.types[name] = declared_by(annotation, each.__module__)
                if _is_qualified(annotation, Final, "Final"):
                    self.final.add(name)
                if not _is_qualified(annotation, ClassVar, "ClassVar"):
                    self.fields[name] = None
            for name, member in members_of(each).items():
                if type(member) not in FIELDS:
                    self.inherited.add(name)
                elif not is_special(name):
                    self.fields[name] = None
        self.names = Names(renamed, self.ancestry)
        self.keys = {
            key: name for name in self.fields if (key := self.names.in_lua(name))
        }
        # A record stands for a table with no metatable.
        self.is_record = hasattr(cls, "__dataclass_fields__") and not any(
            name == "__lua_new__"
            or (name in SPECIAL_METHODS and type(member_of(cls, name)) is FunctionType)
            or (self.names.in_lua(name) and name not in self.fields)
            for name in self.inherited
        )


def _is_qualified(annotation: Any, qualifier: object, title: str) -> bool:
    if isinstance(annotation, str):
        return annotation.partition("[")[0].endswith(title)
    return annotation is qualifier or get_origin(annotation) is qualifier


@cache
def layout_of(cls: type) -> Layout:
    return Layout(cls)
