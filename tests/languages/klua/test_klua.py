"""Klua against real Lua, given the parentheses that Klua implies."""

import random

import pytest
from command_line import intopy, output_of, write
from lupa.lua54 import LuaError, LuaRuntime

from intopy.languages.klua.language import LANGUAGE
from intopy.languages.lua.language import LANGUAGE as LUA
from intopy.syntax.dump import dump

OPERATORS = ["+", "-", "*", "/", "<", ">", "==", "~=", "and", "or"]
OPERANDS = ["0", "2", "7", "-3", "n", "-n", "9223372036854775807", '"5"', "not nil"]


def chain(chance):
    """In Klua, and in Lua."""
    klua = lua = chance.choice(OPERANDS)
    for _ in range(chance.randrange(1, 5)):
        step = f" {chance.choice(OPERATORS)} {chance.choice(OPERANDS)}"
        klua, lua = klua + step, f"({lua}{step})"
    return klua, lua


def findings(text):
    (found,) = LANGUAGE.check([LANGUAGE.read("test.klua", text.encode())], ["n"])
    return found


def test_chains_have_the_values_of_their_lua(workspace):
    chance, real = random.Random(1), LuaRuntime()
    real.execute("n = 4")
    lines, expected = ["local n = 4;"], []
    while len(expected) < 150:
        klua, lua = chain(chance)
        try:
            expected.append(real.eval(f"tostring({lua})"))
        except LuaError:
            continue
        lines.append(f"print({klua});")
    write({"chains.klua": "\n".join(lines)})
    assert output_of(intopy("run", "chains.klua")).splitlines() == expected


def test_check_warns_just_where_lua_would_make_another_tree():
    chance, verdicts = random.Random(2), set()
    for _ in range(300):
        text = f"x = {chain(chance)[0]};"
        trees = {
            dump(language.parse(language.read("", text.encode())).main.body.statements)
            for language in (LANGUAGE, LUA)
        }
        is_warned = any(each.code == "grouping" for each in findings(text))
        assert is_warned == (len(trees) == 2), text
        verdicts.add(is_warned)
    assert verdicts == {True, False}


@pytest.mark.parametrize("text", ["x = (1 + 2) * 3;", "x = 1 + (2 * 3);"])
def test_parentheses_silence_the_warning(text):
    assert not [each for each in findings(text) if each.code == "grouping"]


def test_check_also_finds_what_it_finds_in_lua():
    assert [each.code for each in findings("print(nil + 1);")] == ["bad-arithmetic"]


def test_code_on_the_command_line_is_klua():
    words = ["run", "--lang", "klua", "-e", "x = 1 + 2 * 3;", "-e", "print(x);"]
    assert output_of(intopy(*words)) == "9\n"
