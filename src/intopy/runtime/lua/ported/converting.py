"""The function that takes and gives Python's values, for a port's that has Lua's."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from sys import _getframe
from types import FrameType, FunctionType, NoneType
from typing import Any, Final

from intopy.runtime.lua.core.stack import CHUNK_KEY
from intopy.runtime.lua.core.values import MAX_INTEGER, MIN_INTEGER, Function, Table
from intopy.runtime.lua.ported.declared import (
    OBJECT,
    RESULTS,
    VALUE,
    Converter,
    Declared,
)
from intopy.runtime.lua.ported.signatures import signature_of

# A compiled module's top level runs in a frame of the import system.
_LUAS_MODULES: Final = ("intopy.runtime.", "importlib._bootstrap", "_frozen_importlib")
_SAME_ON_BOTH_SIDES: Final = frozenset({NoneType, int, float})


def is_luas(frame: FrameType) -> bool:
    names = frame.f_globals
    return CHUNK_KEY in names or names.get("__name__", "").startswith(_LUAS_MODULES)


def _is_dynamic(declared: Declared | None) -> bool:
    return declared is not None and (
        declared in (VALUE, RESULTS)
        or not declared.origins.keys().isdisjoint((Table, Function))
    )


def _lists_values(declared: Declared | None) -> bool:
    listed = declared and declared.member(list)
    return listed is not None and listed.argument(0) is VALUE


def _needs_conversion(declared: Declared | None) -> bool:
    return _is_dynamic(declared) or _lists_values(declared)


def converting(
    border: Converter, function: FunctionType
) -> Callable[..., object] | None:
    """None if the function's types are all Python's."""
    parameters, rest, result = signature_of(function)
    parts = result.arguments if result.origin is tuple else (result,)
    converts_results = any(map(_needs_conversion, parts))
    converted = [it for it in (*parameters, rest) if _needs_conversion(it)]
    if not (converted or converts_results):
        return None
    named = dict(zip(function.__code__.co_varnames, parameters, strict=False))
    takes_scalars = all(it is VALUE for it in converted)

    def to_python(value: Any, declared: Declared) -> object:
        if type(value) is list and _lists_values(declared):
            return [border.inward(each, OBJECT) for each in value]
        is_luas = declared in (VALUE, RESULTS) or isinstance(value, Table)
        return border.inward(value, OBJECT) if is_luas else value

    def call_with_conversions(
        arguments: tuple[object, ...], keywords: dict[str, object]
    ) -> object:
        # Each list that had to be copied, its copy, and that copy's first state.
        copies: list[tuple[list[object], list[object], list[object]]] = []

        def to_lua(value: Any, declared: Declared | None) -> object:
            if type(value) is list and _lists_values(declared):
                items: list[object] = [border.outward(it, OBJECT) for it in value]
                if _are_same(items, value):
                    return value
                copies.append((value, items, items.copy()))
                return items
            if declared is None or not _is_dynamic(declared):
                return value
            return border.inward(border.outward(value, OBJECT), declared)

        types = (*parameters, *[rest] * len(arguments))
        keywords = {name: to_lua(it, named.get(name)) for name, it in keywords.items()}
        try:
            return function(*map(to_lua, arguments, types), **keywords)
        finally:
            for given, items, before in copies:
                if not _are_same(items, before):
                    given[:] = [to_python(it, VALUE) for it in items]

    @wraps(function)
    def call(*arguments: Any, **keywords: object) -> object:
        is_plain = takes_scalars and not keywords
        for each in arguments[skipped:]:
            kind = type(each)
            if kind is int:
                is_plain = is_plain and MIN_INTEGER <= each <= MAX_INTEGER
            elif kind not in _SAME_ON_BOTH_SIDES:
                is_plain = is_plain and kind is str and each.isascii()
        # Python may have handed it back to the port, as a callback.
        if is_plain or is_luas(_getframe(1)):
            results = function(*arguments, **keywords)
        else:
            results = call_with_conversions(arguments, keywords)
        if (
            not converts_results
            or type(results) in _SAME_ON_BOTH_SIDES
            or (type(results) is str and results.isascii())
            or is_luas(_getframe(1))
        ):
            return results
        if type(results) is not tuple:
            return to_python(results, result)
        if result is RESULTS:
            return tuple(to_python(it, VALUE) for it in results) or None
        return tuple(to_python(it, result.item(at)) for at, it in enumerate(results))

    # The first parameters, such as `self`, may need no look at all.
    skipped = [*map(_needs_conversion, parameters), True].index(True)
    vars(call).setdefault("for_the_port_", function)
    vars(call)["converts_"] = True
    return call


def _are_same(first: list[object], second: list[object]) -> bool:
    return [*map(id, first)] == [*map(id, second)]
