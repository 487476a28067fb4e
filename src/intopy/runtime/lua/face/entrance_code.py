"""The code of an entrance, written for the kinds of value that it has met."""

from __future__ import annotations

from functools import lru_cache
from types import CodeType
from typing import Final, TypeAlias

from intopy.runtime.lua.face.kinds import ANY, ANY_IN, Kind

# For each place in a list of values, the kinds met there.
Shape: TypeAlias = tuple[tuple[Kind, ...], ...]

# The default of each parameter, where the Lua function can tell nil from no value.
ABSENT: Final = object()

_ENTRANCE: Final = """
def lua_function({parameters}):
    if bridge.busy or current_state() is not state:
        return bridge.call(function, {arguments})
    try:{calls}
    except LUA_FAILURES as error:
        failure = outward(bridge, error)
    else:{returns}
        return learner.results(results)
    raise failure
"""
_MISS: Final = """
        results = function(*learner.arguments({arguments}))"""
# Python falls through to what follows an `else`, with no jump.
_CALL: Final = """
        if not ({test}):{otherwise}
        else:
            {start}results = function({values})"""
_BARE_RESULT: Final = """
        if {test}:
            return {value}"""
_RESULTS: Final = """
        match results:
            case ({names}) if {test}:
                return {value}"""


@lru_cache(maxsize=512)
def entrance_code(
    count: int | None,
    arguments: tuple[Shape, ...] = (),
    bare_results: tuple[Shape, ...] = (),
    results: tuple[Shape, ...] = (),
) -> CodeType:
    """`count` is of the Lua function's parameters, or None if it takes any number."""
    names = _names("argument", max(map(len, arguments), default=count or 0))
    if count is not None:
        rest, given = "_", _tuple(names)
    else:
        rest, given = "rest", f"present({_tuple(names)}) + rest" if names else "rest"
    calls = _MISS.format(arguments=given)
    for shape in reversed(arguments):
        calls = _call(names, shape, count is None, otherwise=calls)
    text = _ENTRANCE.format(
        parameters=f"{_listed(names)}/, *{rest}" if names else f"*{rest}",
        arguments=given,
        calls=calls,
        returns="".join([*map(_return_bare, bare_results), *map(_return, results)]),
    )
    module = compile(text, "<call into Lua>", "exec")
    return next(each for each in module.co_consts if type(each) is CodeType)


def present(values: tuple[object, ...]) -> tuple[object, ...]:
    while values and values[-1] is ABSENT:
        values = values[:-1]
    return values


def _call(parameters: list[str], shape: Shape, is_counted: bool, otherwise: str) -> str:
    names, others = parameters[: len(shape)], parameters[len(shape) :]
    tests = _tests(names, shape)
    if is_counted:
        tests.append(f"{others[0]} is ABSENT" if others else "not rest")
        if names and shape[-1][-1] == ANY_IN:
            tests.append(f"{names[-1]} is not ABSENT")
    return _CALL.format(
        test=" and ".join(tests) or "True",
        otherwise=otherwise.replace("\n", "\n    "),
        start="made = {}; " if any(ANY_IN in kinds for kinds in shape) else "",
        values=_listed(_converted(names, shape)),
    )


def _return_bare(shape: Shape) -> str:
    (test,) = _tests(["results"], shape) or ["type(results) is not tuple"]
    return _BARE_RESULT.format(test=test, value=_converted(["results"], shape)[0])


def _return(shape: Shape) -> str:
    names = _names("result", len(shape))
    values = _converted(names, shape)
    if len(values) < 2:
        value = values[0] if values else "None"
    else:
        value = "results" if values == names else _tuple(values)
    test = " and ".join(_tests(names, shape)) or "True"
    return _RESULTS.format(names=_listed(names), test=test, value=value)


def _tests(names: list[str], shape: Shape) -> list[str]:
    return [
        f"({' or '.join(test for test, _ in kinds)})".replace("X", name)
        for name, kinds in zip(names, shape, strict=True)
        if kinds[-1][0] != ANY
    ]


def _converted(names: list[str], shape: Shape) -> list[str]:
    """Expressions for values that have passed `_tests`."""
    values = []
    for name, kinds in zip(names, shape, strict=True):
        value = kinds[-1][1]
        for test, conversion in reversed(kinds[:-1]):
            if conversion != value:
                value = f"{conversion} if {test} else {value}"
        values.append(value.replace("X", name))
    return values


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}_{place + 1}" for place in range(count)]


def _listed(values: list[str]) -> str:
    return "".join(f"{value}, " for value in values)


def _tuple(values: list[str]) -> str:
    return f"({_listed(values)})"
