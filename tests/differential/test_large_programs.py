"""Long chains and deep nesting, which CPython would reject if written as they are."""

import pytest
from comparing import our_log, real_log

LONG, DEEP = 1200, 190
START = "local x, t = tonumber('1'), {} t.t = t function t:m() return self end\n"
END = "\narg[1] = tostring(x)"


def nested(opening, middle, closing, depth=DEEP):
    return opening * depth + middle + closing * depth


PROGRAMS = {
    "sum": "x = x" + " + x" * LONG,
    "choices": "x = x" + " and x or t" * LONG,
    "condition": "if x" + " and x" * LONG + " then x = 2 end",
    "fields": "x = t == t" + ".t" * LONG,
    "methods": "x = t == t" + ":m()" * LONG,
    "items": "x = #{" + "x, " * LONG + "}",
    "keys": "x = ({" + "".join(f"k{n} = {n}, " for n in range(LONG)) + "}).k77",
    "branches": "if t == 1 then" + " elseif x == 0 then" * LONG + " else x = 2 end",
    "ifs": nested("if x then ", "x = 2", " end"),
    "loops": nested("while x < 2 do ", "x = 3 goto out", " end") + " ::out::",
    "closings": nested("do local c <close> = nil ", "x = 2", " end"),
    "functions": nested("local function f() ", "x = x + 1", " end f()"),
    "tables": "x = #" + nested("{", "1", "}"),
    "brackets": "x = " + nested("x and (", "5", ")", DEEP // 2),
    "powers": "x = x" + " ^ x" * DEEP,
}


@pytest.mark.parametrize("form", ["plain", "run"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_large_program(name, form, tmp_path):
    text = START + PROGRAMS[name] + END
    assert our_log(text, "script", form, tmp_path) == real_log(text)
