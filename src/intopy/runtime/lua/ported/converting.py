"""The function that takes and gives Python's values, for a port's that has Lua's."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, update_wrapper
from importlib import import_module
from sys import _getframe
from types import FrameType, FunctionType, NoneType
from typing import Any, Final

from intopy.runtime.lua.core.stack import CHUNK_KEY
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    Function,
    Table,
    false,
    true,
)
from intopy.runtime.lua.ported.compiled import OUTWARD_KEY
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
# For the values that are the same in Python as in the port, if their type is declared.
_SCALAR_TESTS: Final[dict[type, str]] = {
    int: f"type({{0}}) is int and {MIN_INTEGER} <= {{0}} <= {MAX_INTEGER}",
    str: "type({0}) is str and {0}.isascii()",
    float: "type({0}) is float",
    bool: "type({0}) is bool",
    NoneType: "{0} is None",
}


def is_luas(frame: FrameType) -> bool:
    names = frame.f_globals
    return CHUNK_KEY in names or names.get("__name__", "").startswith(_LUAS_MODULES)


_NAMES: Final = {
    "MISSING": object(),
    "getframe": _getframe,
    "is_luas": is_luas,
    "Boolean": Boolean,
    "true": true,
    "false": false,
}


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
    if not (converts_results or any(map(_needs_conversion, (*parameters, rest)))):
        return None
    named = dict(zip(function.__code__.co_varnames, parameters, strict=False))

    def to_python(value: Any, declared: Declared) -> object:
        if type(value) is list and _lists_values(declared):
            return [border.inward(each, OBJECT) for each in value]
        is_value = declared in (VALUE, RESULTS) or isinstance(value, Table)
        return border.inward(value, OBJECT) if is_value else value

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
            if declared is VALUE:
                return border.outward(value, OBJECT)
            if declared is None or not _is_dynamic(declared):
                return value
            return border.inward(border.outward(value, OBJECT), declared)

        types = (*parameters, *[rest] * len(arguments))
        if keywords:
            keywords = {key: to_lua(it, named.get(key)) for key, it in keywords.items()}
        try:
            return function(*map(to_lua, arguments, types), **keywords)
        finally:
            for given, items, before in copies:
                if not _are_same(items, before):
                    given[:] = [to_python(it, VALUE) for it in items]

    def converted_results(results: Any) -> object:
        if type(results) is not tuple:
            return to_python(results, result)
        if result is RESULTS:
            return tuple(to_python(it, VALUE) for it in results) or None
        return tuple(to_python(it, result.item(at)) for at, it in enumerate(results))

    names: dict[str, Any] = {
        **_NAMES,
        "__name__": __name__,
        "function_": function,
        "convert_": call_with_conversions,
        "finish_": converted_results,
    }
    exec(_text(parameters, converts_results), names)
    call: Callable[..., object] = update_wrapper(names["call"], function)
    vars(call).setdefault("for_the_port_", function)

    def finish(results: object) -> object:
        return results if is_luas(_getframe(1)) else converted_results(results)

    return _quicker(border, call, parameters, finish if converts_results else None)


def _quicker(
    border: Converter,
    call: Callable[..., object],
    parameters: tuple[Declared, ...],
    finish: Callable[[object], object] | None,
) -> Callable[..., object]:
    """In a build, C does the usual calls: see `host/building/native/converter.c`."""
    front = vars(call)["__wrapped__"]
    outward, notes = front.__globals__.get(OUTWARD_KEY), vars(front)
    is_usual = all(it is VALUE or not _needs_conversion(it) for it in parameters)
    if not (is_usual and outward and "compiled_" in notes) or "__wrapped__" in notes:
        return call
    module = import_module(f"{front.__module__.partition('.')[0]}._intopy.converter")
    takes_value = bytes(it is VALUE for it in parameters)
    made: Callable[..., object] = module.converter(
        front.compiled_, call, takes_value, finish, outward, border, OBJECT, true, false
    )
    return update_wrapper(made, call)


@cache
def _text(parameters: tuple[Declared, ...], converts_results: bool) -> str:
    """A call with every argument, each the same on both sides, needs no conversion.

    Nor does one from the port, to which Python may have handed the function back.
    """
    names = [f"a{at}" for at in range(len(parameters))]
    tests = [
        (
            _test(name, it)
            if it is not VALUE
            else f"({_test(name, it)} or type({name}) is Boolean)"
        )
        for name, it in zip(names, parameters, strict=True)
    ]
    tests.append("not (more or named)")
    booleans = [
        f"{name} = true if {name} is True else false if {name} is False else {name}"
        for name, declared in zip(names, parameters, strict=True)
        if declared is VALUE
    ]
    is_kept = f"{_test('results', VALUE)} or is_luas(getframe(1))"
    heading = "".join(f"{it}=MISSING, " for it in names) + "/, " * bool(names)
    return f"""
def call({heading}*more, **named):
    {"; ".join(booleans)}
    if {" and ".join(tests)}:
        results = function_({", ".join(names)})
    else:
        given = ({"".join(f"{it}, " for it in names)}*more,)
        while given and given[-1] is MISSING:
            given = given[:-1]
        if is_luas(getframe(1)):
            return function_(*given, **named)
        results = convert_(given, named)
    return results if {is_kept if converts_results else True} else finish_(results)
"""


def _test(name: str, declared: Declared) -> str:
    if not _needs_conversion(declared):
        return f"{name} is not MISSING"
    tests = [
        test.format(name)
        for kind, test in _SCALAR_TESTS.items()
        if (declared is VALUE and kind is not bool)
        or kind in declared.unchanged
        or kind in declared.origins
    ]
    return f"({' or '.join(tests) or False})"


def _are_same(first: list[object], second: list[object]) -> bool:
    return [*map(id, first)] == [*map(id, second)]
