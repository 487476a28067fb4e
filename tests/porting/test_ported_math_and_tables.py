"""Ports of `math` and `table` give Lua's result or raise, on values that no run had."""

import itertools
import math
import subprocess
import sys
from pathlib import Path

from command_line import not_under_wine
from lupa.lua54 import LuaRuntime

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port

pytestmark = not_under_wine

# By the first letter of a parameter. The run that is recorded has only the first value.
VALUES = {
    "i": [1, 0, 2, -7, 2**53 + 1, 2**63 - 1, 1 - 2**63],
    "x": [0.75, 0.0, -0.0, -2.5, 3.0, 2.0**63, -(2.0**63), 1e300, math.inf, math.nan],
    "p": [2, -1, 0, 1, 3, 4, 5],
    "l": [[3, 1, 2], [], [7], [5, 4, 5, 1, 4, 5, 2, 9, 4, 1, 12, 5, 13]],
    "f": [[2.5, 1.5], [0.0, -0.0, 0.0, -0.0, -1.0], [2.0, math.nan, 1.0, 0.5]],
    "w": [["b", "a", "c"], [], ["", "Z", "ab", "a", "ba", "b"]],
}
RECORDS = "local r = {} for k, v in ipairs(l) do r[#r + 1] = {at = k, n = v} end"
PLACES = "local s = '' for _, v in ipairs(r) do s = s .. v.at .. ' ' end return s"
CASES = [
    *(
        (name, f"return math.{function}({name})")
        for function in [
            "abs",
            "floor",
            "ceil",
            "sqrt",
            "exp",
            "log",
            "sin",
            "asin",
            "atan",
            "deg",
            "rad",
            "type",
        ]
        for name in "ix"
    ),
    *(
        (f"{left}1, {right}2", f"return math.{function}({left}1, {right}2)")
        for function in ("min", "max", "fmod", "atan")
        for left, right in ("ii", "ix", "xx")
    ),
    ("x", "return math.log(x, 2) + math.log(x, 10) + math.log(x, 3)"),
    ("x", "return math.tointeger(x) or -1"),
    ("p1, p2", "return math.floor(p1 / p2) + math.floor(p1 / 2)"),
    ("i", "return math.ceil(i / 2)"),
    ("i1, i2", "return i1 / i2"),
    ("i", "return i / 3"),
    ("x", "return x - 0"),
    *(
        ("i1, i2", f"return {bits}")
        for bits in (
            "(i1 << 13) | (i1 >> 51) ~ (i2 << 60)",
            "((i1 << 7) | (i2 >> 25)) & 0xffffffff",
            "(i1 >> 33) & 0xffffffff",
            "i1 ~ 0xb5c0fbcfec4d3b2f ~ (0x8000000000000001 >> 1) ~ -0xf000000000000000",
            "(i1 * i2 + (i1 >> 3)) & 0xff",
            "((i1 << 1) ~ ~(i2 << 62)) >> 60",
            "(i1 << 40) & (i2 & 0x7fffffffffffff00)",
            "((i1 << 3) & 0xffff) // 3 + ((i2 << 62) // 3 & 7)",
        )
    ),
    ("i, p", "return (i >> p) ~ (i >> (p & 7)) & 0xff ~ (i << p)"),
    *(("i, x", f"return i {symbol} x") for symbol in ("<", "<=", "==", "+", "*", "/")),
    ("i", "return tostring(i == i + 0.0) .. tostring(i + 0.0 < i)"),
    ("l", "return math.max(table.unpack(l))"),
    ("l", "return math.min(2, table.unpack(l))"),
    ("l, p", "table.insert(l, p, 8) return table.concat(l, ' ')"),
    ("l", "table.insert(l, 1, 8) return table.concat(l, ' ')"),
    ("l, p", "return table.remove(l, p) .. ':' .. table.concat(l, ' ')"),
    ("l, p", "return (table.remove(l, p) or -1) .. ':' .. table.concat(l, ' ')"),
    ("l", "return (table.remove(l, 1) or -1) .. ':' .. table.concat(l, ' ')"),
    ("l", "table.remove(l) table.remove(l, 1) return table.concat(l, ' ')"),
    ("w, p1, p2", "return table.concat(w, '-', p1, p2)"),
    ("w, p", "return table.concat(w, '-', p) .. table.concat(w, '', 2)"),
    ("f", "return table.concat(f, ' ')"),
    ("l, p1, p2", "return table.concat({table.unpack(l, p1, p2)}, ' ')"),
    ("l, p1, p2", "return table.concat(table.move(l, p1, p2, 1, {}), ' ')"),
    ("l, p1, p2, p3", "return table.concat(table.move(l, p1, p2, p3), ' ')"),
    ("l, p", "table.move(l, 1, p, #l + 1, l) return table.concat(l, ' ')"),
    ("l, p", "return #table.move(l, 1, math.min(p, #l), 1, {})"),
    ("l", "table.insert(l, #l + 1, 8) return table.concat(l, ' ')"),
    ("l", "local a, b = table.unpack(l) return a - b"),
    ("p", "local a = p > 0 and p - 1 or nil return a or 0"),
    ("x", "local a = x < 1 and x or nil return a or 0"),
    ("l", "local a, b = table.unpack(l) return (a or 0) - (b or -1)"),
    ("w, p", "local k, v = next({[w[1]] = p}) return k .. v"),
    ("w", "table.sort(w) return table.concat(w, ' ')"),
    ("f", "table.sort(f) return table.concat(f, ' ')"),
    *(
        ("l", f"table.sort(l, function(a, b) {order} end) return table.concat(l, ' ')")
        for order in ("return a > b", "return b > a", "return a % 3 < b % 3")
    ),
    *(
        ("l", f"{RECORDS} table.sort(r, function(a, b) {order} end) {PLACES}")
        for order in (
            "return a.n < b.n",
            "return b.n < a.n",
            "if a.n ~= b.n then return a.n > b.n end return a.at < b.at",
            "if a.n == b.n then return a.at > b.at else return a.n < b.n end",
            "return a.n < b.n and 0 or nil",
        )
    ),
    ("l", "return tostring(next(l) == nil) .. tostring(next(l) ~= nil) .. rawlen(l)"),
    (
        "w",
        "local s = {} for _, k in ipairs(w) do s[k] = 0 end return next(s) and 1 or 0",
    ),
    ("l, p", "return type(rawget(l, p)) .. type(l) .. tostring(rawequal(l, l))"),
]
IN_LUA = """function(call)
  local ok, result = pcall(load("return " .. call))
  return ok and tostring(result) or "raised"
end"""
RUNNER = """
import sys
from math import inf, nan
from intopy.ported import PortError, show
from ported import forms
for line in sys.stdin:
    try:
        print(show(eval(line)))
    except (ArithmeticError, LookupError, ValueError, PortError):
        print("raised")
"""


def in_lua(value):
    if isinstance(value, list):
        return "{" + ", ".join(map(in_lua, value)) + "}"
    return repr(value).replace("inf", "1/0").replace("nan", "-(0/0)")


def calls(count):
    """Each case's calls, in Lua and in Python, with so many values of a parameter."""
    for number, (parameters, body) in enumerate(CASES):
        choices = [VALUES[name[0]][:count] for name in parameters.split(", ")]
        for values in itertools.product(*choices):
            lua, python = (", ".join(map(spell, values)) for spell in (in_lua, repr))
            yield body, f"forms.case{number}({lua})", f"forms.case{number}({python})"


def output_of(*command, given):
    ended = subprocess.run(command, input=given, capture_output=True, text=True)
    assert ended.stderr == ""
    return ended.stdout.splitlines()


def test_edge_values_give_luas_result_or_raise(workspace):
    definitions = [
        f"function forms.case{number}({parameters}) {body} end"
        for number, (parameters, body) in enumerate(CASES)
    ]
    Path("lua").mkdir()
    Path("lua/forms.lua").write_text(
        "\n".join(["local forms = {}", *definitions, "return forms"])
    )
    uses = [f"print({lua})" for _, lua, _ in calls(1)]
    Path("lua/main.lua").write_text("\n".join(["local forms = require 'forms'", *uses]))

    port(Request(Path("lua"), Path("ported"), [Run("main.lua")]))

    assert "intopy.runtime" not in Path("ported/forms.py").read_text()
    every = [*calls(None)]
    real = LuaRuntime()
    real.execute("forms = dofile 'lua/forms.lua'")
    run = real.eval(IN_LUA)
    wanted = [run(lua) for _, lua, _ in every]
    listed = "\n".join(python for _, _, python in every)
    found = output_of(sys.executable, "-c", RUNNER, given=listed)
    wrong = [
        (body, lua, theirs, ours)
        for (body, lua, _), theirs, ours in zip(every, wanted, found, strict=True)
        if ours not in (theirs, "raised")
    ]
    assert not wrong, wrong
    assert found.count("raised") - wanted.count("raised") < len(every) / 4
