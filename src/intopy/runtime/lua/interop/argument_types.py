"""The types of what a Python caller may pass for a table or a function."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeAlias, TypeVar

from intopy.runtime.lua.interop.proxies import LuaObject

Key = TypeVar("Key")
Item = TypeVar("Item")


class _AnyMapping(Protocol):
    """`Mapping[object, object]` would reject a dict with narrower keys."""

    def items(self) -> Iterable[tuple[object, object]]: ...


class Callback(Protocol):
    """Anything that can be called."""

    @property
    def __call__(self) -> object: ...


ArrayOf: TypeAlias = Sequence[Item] | LuaObject
MapOf: TypeAlias = Mapping[Key, Item] | LuaObject
TableLike: TypeAlias = _AnyMapping | Sequence[object] | LuaObject
