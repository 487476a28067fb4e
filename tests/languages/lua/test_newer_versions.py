"""Lua 5.3 and 5.5 differ from 5.4 just as lupa's builds of them do."""

from pathlib import Path

import pytest
from comparing import our_log, real_log

FOLDER = Path(__file__).with_name("versions")
# Each line of a file in the folder is a chunk, in which ¶ stands for a line break.
DRIVER = """
local function show(...)
  local parts = {}
  for at = 1, select("#", ...) do parts[at] = tostring((select(at, ...))) end
  return table.concat(parts, " ")
end
for line in ([======[%s]======]):gmatch("[^\\n]+") do
  local chunk, fault = load((line:gsub("¶", "\\n")), "=case")
  arg[#arg + 1] = line .. " --> " .. (chunk and show(pcall(chunk)) or fault)
end
"""
PROGRAM = """
global<const> *
global total, names = 0, {}
global function note(first, ...rest)
  rest[1], rest.n = "changed", rest.n + 1
  total = total + select("#", ...)
  return first, ...
end
local function count(...values) return values.n, values[values.n] end
local <const> a, b = 0.1, 0.2
for _, text in ipairs {count(1, nil, 3), a + b, 2^53, 1e15, note("x", "y", "z")} do
  arg[#arg + 1] = "got " .. text
end
arg[#arg + 1] = table.concat({a + b, total}, " ") .. ("%s"):format(a * 3)
global total = 1
"""


@pytest.mark.parametrize("version", ["5.3", "5.4", "5.5"])
@pytest.mark.parametrize("name", ["syntax", "library"])
def test_each_chunk_gives_what_lua_gives(name, version, tmp_path):
    text = DRIVER % (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    expected = real_log(text, version)
    assert len(expected) > 30
    assert our_log(text, "library", "run", tmp_path, version=version) == expected


@pytest.mark.parametrize("form", ["plain file", "run"])
@pytest.mark.parametrize("role", ["main", "library"])
def test_declarations_and_named_varargs_in_each_form(role, form, tmp_path):
    expected = real_log(PROGRAM, "5.5")
    assert expected[-1] == "p.lua:15: global 'total' already defined"
    assert our_log(PROGRAM, role, form, tmp_path, version="5.5") == expected
