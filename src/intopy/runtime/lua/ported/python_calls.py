"""Lets Python's own code call a port's functions whose types stayed dynamic.

The port itself passes Lua's values there, and a byte string looks just like text. So it
is the caller that tells which they are: only code outside the port gets a function
that converts.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from sys import _getframe
from types import FrameType, FunctionType, ModuleType
from typing import Any, Final

from intopy.runtime.lua.core.stack import CHUNK_KEY, PORT_KEY
from intopy.runtime.lua.core.values import Function, Table, is_special
from intopy.runtime.lua.ported.declared import (
    OBJECT,
    RESULTS,
    VALUE,
    Converter,
    Declared,
)
from intopy.runtime.lua.ported.signatures import signature_of

_CONVERTING: Final = "for_python_"
# The modules whose classes may still lack methods that convert.
_waiting: Final[set[ModuleType]] = set()


def serve_python(module: ModuleType) -> None:
    if type(module) is ModuleType:
        module.__class__ = _PortedModule
        _waiting.add(module)


class _PortedModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        found = ModuleType.__getattribute__(self, name)
        if is_special(name) or _is_luas(_getframe(1)):
            return found
        for module in [*_waiting]:
            _convert_methods(module)
        return _for_python(found) if type(found) is FunctionType else found


class _Method:
    """Gives the port its own function, and any other caller the one that converts."""

    def __init__(self, member: Any, converting: Callable[..., object]) -> None:
        self.for_the_port_ = member
        is_plain = type(member) is FunctionType
        self._converting = converting if is_plain else type(member)(converting)

    def __get__(self, instance: object, owner: type | None = None) -> object:
        chosen = self.for_the_port_ if _is_luas(_getframe(1)) else self._converting
        return chosen.__get__(instance, owner)


def members_of(cls: type) -> dict[str, Any]:
    """A class's own, as the port defines them."""
    return {
        name: it.for_the_port_ if type(it) is _Method else it
        for name, it in vars(cls).items()
    }


def _is_luas(frame: FrameType) -> bool:
    names = frame.f_globals
    return CHUNK_KEY in names or names.get("__name__", "").startswith("intopy.runtime.")


def _convert_methods(module: ModuleType) -> None:
    if not getattr(module.__spec__, "_initializing", False):
        _waiting.discard(module)
    for cls in [*vars(module).values()]:
        if isinstance(cls, type) and cls.__module__ == module.__name__:
            for name, member in [*vars(cls).items()]:
                function = getattr(member, "__func__", member)
                if type(function) is FunctionType and (
                    (converting := _for_python(function)) is not function
                ):
                    setattr(cls, name, _Method(member, converting))


def _is_dynamic(declared: Declared | None) -> bool:
    return declared is not None and (
        declared in (VALUE, RESULTS)
        or not declared.origins.keys().isdisjoint((Table, Function))
    )


def _lists_values(declared: Declared) -> bool:
    listed = declared.member(list)
    return listed is not None and listed.argument(0) is VALUE


def _for_python(function: FunctionType) -> Callable[..., object]:
    border: Converter | None = function.__globals__.get(PORT_KEY)
    if border is None:
        return function
    if _CONVERTING not in vars(function):
        parameters, rest, result = signature_of(function)
        if not any(map(_is_dynamic, (*parameters, rest, *_parts(result)))) and not any(
            map(_lists_values, _parts(result))
        ):
            return function
        vars(function)[_CONVERTING] = _converting(border, function)
    made: Callable[..., object] = vars(function)[_CONVERTING]
    return made


def _parts(result: Declared) -> tuple[Declared, ...]:
    return result.arguments if result.origin is tuple else (result,)


def _converting(border: Converter, function: FunctionType) -> Callable[..., object]:
    parameters, rest, result = signature_of(function)
    named = dict(zip(function.__code__.co_varnames, parameters, strict=False))

    def to_lua(value: object, declared: Declared | None) -> object:
        if declared is None or not _is_dynamic(declared):
            return value
        return border.inward(border.outward(value, OBJECT), declared)

    def to_python(value: Any, declared: Declared) -> object:
        if type(value) is list and _lists_values(declared):
            return [border.inward(each, OBJECT) for each in value]
        is_luas = declared in (VALUE, RESULTS) or isinstance(value, Table)
        return border.inward(value, OBJECT) if is_luas else value

    @wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        # Python may have handed it back to the port, as a callback.
        if _is_luas(_getframe(1)):
            return function(*arguments, **keywords)
        types = (*parameters, *[rest] * len(arguments))
        keywords = {name: to_lua(it, named.get(name)) for name, it in keywords.items()}
        results = function(*map(to_lua, arguments, types), **keywords)
        if type(results) is not tuple:
            return to_python(results, result)
        if result is RESULTS:
            return tuple(to_python(it, VALUE) for it in results) or None
        return tuple(to_python(it, result.item(at)) for at, it in enumerate(results))

    vars(call)["for_the_port_"] = function
    return call
