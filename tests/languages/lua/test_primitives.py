"""The table of primitives agrees with Lua, and inference and `check` follow it."""

import itertools
from dataclasses import replace

import pytest
from lupa import lua54

from intopy.languages.lua.analysis.inference import infer
from intopy.languages.lua.lint import check
from intopy.languages.lua.primitives import Primitives, primitives_of
from intopy.languages.lua.primitives.calls import count_only, one
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.primitives.versions import definition_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.types.lattice import ANY_KIND, FLOAT, INTEGER, STRING, Type
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.syntax.source import Source

LUA_54 = definition_of(VERSIONS["5.4"])
OPERATORS = [
    *[pytest.param(it, 2, id=f"a{it.symbol}b") for it in LUA_54.binary.values()],
    *[pytest.param(it, 1, id=f"{it.symbol}a") for it in LUA_54.unary.values()],
]
NUMBERS = [0, 1, -3, 64, 2**63 - 1, -(2**63), 0.0, -0.0, 2.0, -1.5, 1e308]


def in_lua(operator, count, runtime=None):
    """A function that gives whether the operator succeeded, and its result."""
    code = f"a {operator.symbol} b" if count == 2 else f"{operator.symbol} a"
    function = f"function(a, b) return pcall(function() return {code} end) end"
    return (runtime or lua54.LuaRuntime()).eval(function)


def type_of_x(text, primitives):
    source = Source("case.lua", text)
    chunk = parse(source)
    scopes = analyse_scopes(chunk, source, primitives)
    (x,) = (each for each in scopes.declared.values() if each.name == "x")
    return infer(chunk, scopes, "main", primitives).type_of_variable(x)


def findings(text, primitives):
    (found,) = check([Source("case.lua", text)], (), primitives=primitives)
    return [(each.code, each.hint) for each in found]


@pytest.mark.parametrize("version", VERSIONS)
def test_each_entry_is_the_only_one_for_a_declared_member(version):
    names = [member.name for member in definition_of(VERSIONS[version]).members]
    primitives = primitives_of(VERSIONS[version])
    assert len(set(names)) == len(names)
    assert [name for name in names if primitives.find(name) is None] == []
    assert list(filter(primitives.is_standard, primitives.absent)) == []


@pytest.mark.parametrize(("operator", "count"), OPERATORS)
def test_a_folded_result_is_lua_s(operator, count):
    compute, folded = in_lua(operator, count), 0
    for operands in itertools.product([*NUMBERS, "2", None], repeat=count):
        result = operator.fold(*operands)
        if result is not None:
            folded += 1
            assert repr(compute(*operands)) == repr((True, result)), operands
    assert bool(folded) == (operator.family in ("arithmetic", "bitwise"))


@pytest.mark.parametrize(("operator", "count"), OPERATORS)
def test_an_operator_fails_on_the_kinds_that_it_does_not_accept(operator, count):
    runtime = lua54.LuaRuntime()
    compute = in_lua(operator, count, runtime)
    for literal in ["nil", "true", "1", "1.0", "'1'", "{}", "function() end"]:
        kinds = type_of_x(f"local x = {literal}", primitives_of()).kinds
        succeeds, _ = compute(*[runtime.eval(literal)] * count)
        assert kinds != ANY_KIND
        assert succeeds == bool(kinds & operator.accepts), literal


@pytest.mark.parametrize("symbol", ["<", "<=", ">", ">="])
def test_an_order_has_its_negation_and_its_mirror(symbol):
    order = LUA_54.binary[symbol]
    holds, negated, mirrored = (
        in_lua(LUA_54.binary[each], 2)
        for each in (symbol, order.negated, order.mirrored)
    )
    for a, b in itertools.product(range(2), repeat=2):
        assert holds(a, b) == mirrored(b, a) != negated(a, b)


def test_inference_and_check_take_operators_from_the_version():
    # Here `//` has the rules of `/`.
    division = replace(LUA_54.binary["/"], symbol="//")
    other = Primitives(LUA_54._replace(binary={**LUA_54.binary, "//": division}))
    assert type_of_x("local x = 7 // 2", primitives_of()) == Type(INTEGER, 3, 3)
    assert type_of_x("local x = 7 // 2", other) == Type(FLOAT)
    assert findings("print(7 // 0)", primitives_of()) == [("division-by-zero", "")]
    assert findings("print(7 // 0)", other) == []


def test_inference_and_check_take_the_library_from_the_version():
    entry = Member("os.time", returns=one(Type(STRING)), parameters=count_only)
    other = Primitives(
        LUA_54._replace(
            version=LUA_54.version._replace(title="Lua 5.0"),
            modules=LUA_54.modules - {"utf8"},
            members=[entry],
            absent={"utf8": "string"},
        )
    )
    assert type_of_x("local x = os.time()", primitives_of()) == Type(INTEGER)
    assert type_of_x("local x = os.time()", other) == Type(STRING)
    text = "print(os.time(1), utf8)"
    assert findings(text, primitives_of()) == [("bad-argument", "")]
    assert findings(text, other) == [
        ("other-version", "Lua 5.0 has string; or try --lua 5.3, 5.4 or 5.5")
    ]
