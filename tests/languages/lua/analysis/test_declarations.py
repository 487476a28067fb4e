"""The stubs say what real Lua has, and what the runtime's annotations say."""

import ast
import typing

import pytest
from lupa import lua54

from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.primitives.declarations import (
    NEVER_RETURNS,
    read_results,
    read_stub,
)
from intopy.languages.lua.types.lattice import (
    ANY_RESULTS,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    STRING,
    Results,
    Type,
)
from intopy.runtime.lua.core import values
from intopy.runtime.lua.startup import opening

member_named = primitives_of().member
MODULES = primitives_of().modules
ALL_MODULES = ["base", *sorted(MODULES)]
# The state makes these, so they are not in the runtime's modules.
STANDARD_FILES = {"stdin", "stdout", "stderr"}
# Stock Lua keeps the functions that 5.3 deprecated. lupa's has a bridge instead.
DEPRECATED = {"atan2", "cosh", "sinh", "tanh", "pow", "frexp", "ldexp", "log10"}
OTHER_GLOBALS = {"_G", "debug", "package", "python", *MODULES}


def spell(hint):
    """An annotation as a stub would write it, with the runtime's aliases expanded."""
    for name in ("Results", "Value"):
        if hint == getattr(values, name):
            return name
    parts = [spell(part) for part in typing.get_args(hint)]
    if typing.get_origin(hint) is tuple:
        return f"tuple[{', '.join(parts) or '()'}]"
    if parts:
        return " | ".join(parts)
    if isinstance(hint, type) and issubclass(hint, values.Userdata):
        return "Userdata"
    return {...: "...", None: "None", type(None): "None"}.get(hint) or hint.__name__


def runtime_members(module):
    return opening.members(opening.LIBRARIES["_G" if module == "base" else module])


@pytest.mark.parametrize("module", ALL_MODULES)
def test_stubs_name_what_lua_has(module):
    table = lua54.LuaRuntime().eval("_G" if module == "base" else module)
    expected = set(table) | DEPRECATED if module == "math" else set(table)
    extra = OTHER_GLOBALS if module == "base" else set()
    assert set(read_stub(module)) == expected - extra


@pytest.mark.parametrize("module", ALL_MODULES)
def test_stubs_name_what_the_runtime_has(module):
    assert set(read_stub(module)) - STANDARD_FILES == set(runtime_members(module))


@pytest.mark.parametrize("module", ALL_MODULES)
def test_stubs_give_the_runtime_s_result_types(module):
    differences = {}
    for name, member in runtime_members(module).items():
        full_name = name if module == "base" else f"{module}.{name}"
        if callable(member):
            annotation = spell(typing.get_type_hints(member)["return"])
            results = read_results(ast.parse(annotation, mode="eval").body)
            if results != member_named(full_name).results:
                differences[full_name] = annotation
        else:
            kinds = {int: INTEGER, float: FLOAT, str: STRING}[type(member)]
            assert member_named(full_name).declaration.type == Type(kinds)
    # One function serves every version, and its annotation covers them all.
    shared = {
        "io": {
            "io.write": "Userdata | Boolean | tuple[None, str, int]"
            " | tuple[None, str, int, int]"
        },
        "os": {"os.time": "int | float"},
    }
    assert differences == shared.get(module, {})


def test_results_follow_the_calling_convention():
    nil, text, whole = Type(NIL), Type(STRING), Type(INTEGER)
    assert member_named("tostring").results == Results(1, 1, (text,), nil)
    assert member_named("print").results == Results(0, 0, (), nil)
    assert member_named("string.gsub").results == Results(2, 2, (text, whole), nil)
    assert member_named("os.getenv").results == Results(
        1, 1, (Type(STRING | NIL),), nil
    )
    assert member_named("coroutine.yield").results == ANY_RESULTS
    assert member_named("error").results == NEVER_RETURNS
    assert member_named("assert").type == Type(FUNCTION)


def test_a_union_of_counts_has_nil_where_a_list_may_end():
    maybe, nil = Type(INTEGER | NIL), Type(NIL)
    for annotation, expected in [
        ("int | tuple[None, int]", Results(1, 2, (maybe, maybe), nil)),
        ("int | tuple[int, ...]", Results(0, None, (maybe,), maybe)),
    ]:
        assert read_results(ast.parse(annotation, mode="eval").body) == expected
