"""Lets Python's own code call a port's functions whose types stayed dynamic.

The port itself passes Lua's values there, and a byte string looks just like text. So it
is the caller that tells which they are: only code outside the port gets a function
that converts.
"""

from __future__ import annotations

from collections.abc import Callable
from sys import _getframe
from types import FunctionType, ModuleType
from typing import Any, Final

from intopy.runtime.lua.core.stack import PORT_KEY
from intopy.runtime.lua.core.values import is_special
from intopy.runtime.lua.ported.compiled import as_written, front_of, outline_of
from intopy.runtime.lua.ported.converting import converting, is_luas

_CONVERTING: Final = "for_python_"
# The modules whose classes may still lack methods that convert.
_waiting: Final[set[ModuleType]] = set()


def serve_python(module: ModuleType) -> None:
    if type(module) is ModuleType:
        module.__class__ = _UnvisitedModule
        _waiting.add(module)


class _UnvisitedModule(ModuleType):
    """One that Python's own code has not used since it was imported."""

    def __getattribute__(self, name: str) -> Any:
        found = ModuleType.__getattribute__(self, name)
        if is_special(name) or is_luas(_getframe(1)):
            return found
        for module in [*_waiting]:
            _convert_members(module)
        return _for_python(found)


class _Global:
    """A module's function, which converts for a caller outside the port."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self._last: tuple[object, object] = None, None

    def __get__(self, module: ModuleType | None, owner: type | None = None) -> object:
        if module is None or (found := vars(module).get(self._name, self)) is self:
            raise AttributeError(self._name)
        if is_luas(_getframe(1)):
            return found
        if (last := self._last)[0] is not found:
            last = self._last = found, _for_python(found)
        return last[1]

    def __set__(self, module: ModuleType, value: object) -> None:
        vars(module)[self._name] = value

    def __delete__(self, module: ModuleType) -> None:
        del vars(module)[self._name]


class _Method:
    """Gives the port its own function, and any other caller the one that converts."""

    def __init__(self, member: Any, for_python: Any) -> None:
        self.for_the_port_ = member
        self._for_python = for_python

    def __get__(self, instance: object, owner: type | None = None) -> object:
        chosen = self.for_the_port_ if is_luas(_getframe(1)) else self._for_python
        return chosen.__get__(instance, owner)


def members_of(cls: type) -> dict[str, Any]:
    """A class's own, as the port defines them."""
    members = {
        name: it.for_the_port_ if type(it) is _Method else it
        for name, it in vars(cls).items()
    }
    return members if outline_of(cls.__module__) is None else as_written(members)


def _convert_members(module: ModuleType) -> None:
    namespace = vars(module)
    for cls in [*namespace.values()]:
        if isinstance(cls, type) and cls.__module__ == module.__name__:
            _convert_methods(cls)
    if not getattr(module.__spec__, "_initializing", False):
        _waiting.discard(module)
        # From now on, the module's other attributes cost nothing extra.
        chosen = {
            name: _Global()
            for name, it in [*namespace.items()]
            if _for_python(it) is not it
        }
        # A build adds a base of its own.
        base = type(module).__bases__[-1]
        module.__class__ = type("module", (base,), chosen) if chosen else base


def _convert_methods(cls: type) -> None:
    for name, member in members_of(cls).items():
        is_wrapped = type(member) in (staticmethod, classmethod)
        function = member.__func__ if is_wrapped else member
        made, own = _for_python(function), vars(cls)[name]
        if made is not function and type(own) is not _Method:
            setattr(cls, name, _Method(own, type(member)(made) if is_wrapped else made))


def _for_python(function: Any) -> Any:
    """Anything but a port's function with dynamic types is left as it is."""
    front = front_of(function)
    if type(front) is not FunctionType or PORT_KEY not in front.__globals__:
        return function
    if _CONVERTING not in vars(front):
        vars(front)[_CONVERTING] = converting(front.__globals__[PORT_KEY], front)
    made: Callable[..., object] | None = vars(front)[_CONVERTING]
    return made or function
