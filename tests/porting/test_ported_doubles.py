"""Ports of the versions whose numbers are doubles print what lupa's builds print."""

import subprocess
import sys

import pytest
from command_line import not_under_wine
from differential.dialects import DIALECTS

from intopy.emit.ports import Run
from intopy.languages.lua.porting.driver import LuaPorter
from intopy.languages.lua.porting.project import read_project
from intopy.runtime.lua.core.versions import VERSIONS

pytestmark = not_under_wine

MAIN = """
local n = tonumber(arg[1]) or 1
local seed, state = n, n
local function small() seed = seed * 48271 % 2147483647 return seed end
local function large()
  state = (state * 1103515245 + 12345) % 2147483648
  return state
end
local names, halves, factorial = {"a", "b", "c"}, {}, 1
for i = 1, n + 20 do
  factorial = factorial * i
  halves[#halves + 1] = i / 2
  print(names[small() % #names + 1], large(), factorial, "page:" .. i / 2)
end
print(table.concat(halves, " "), n > 3 and n / 4 or "few", tonumber("0x" .. n))
print((n + 0.5) % 2, -n % 3, n % -0.75, n ^ 2, math.floor(n / 3), math.abs(-n))
print(("%d %5.1f %s"):format(n / 3, n, n / 1), ("abcdef"):sub(n / 3))
print(math.atan(n), math.atan2(n, 2), math.log(n), math.fmod(-n - 0.5, 2))
print(tonumber("f" .. n, 16), tonumber(n .. "z", 8))
local bits = bit32 or bit
if bits then
  print(bits.bxor(n, -1), bits.lshift(n, 30), bits.band(n / 2, 7), bits.bnot(n))
  print(bits.rshift(-n, 4), bits.arshift(bits.lshift(n, 29), 1), bits.rshift(-1, n))
end
"""
REAL = """function(text, argument)
  local lines = {}
  _G.arg = {argument}
  function print(...)
    local row = {...}
    for i = 1, select('#', ...) do row[i] = tostring(row[i]) end
    lines[#lines + 1] = table.concat(row, "\\t") .. "\\n"
  end
  (loadstring or load)(text)()
  return table.concat(lines)
end"""


@pytest.mark.parametrize("version", ["5.1", "5.2", "jit"])
def test_inputs_that_were_not_recorded(version, tmp_path):
    (tmp_path / "main.lua").write_text(MAIN)
    run, files = Run("main.lua", ("4",)), {"main.lua": MAIN.encode()}
    porter = LuaPorter(read_project(tmp_path, files, [run], VERSIONS[version]))
    porter.record(run)
    (tmp_path / "ported").mkdir()
    for name, text in dict(porter.translate(frozenset()).files).items():
        (tmp_path / "ported" / name).write_text(text)
    code = (tmp_path / "ported" / "main.py").read_text()
    assert "seed * 48271 % 2147483647" in code
    assert "float(state) * 1103515245" in code
    assert version == "5.1" or "n << 30" in code
    for argument in ("3", "4.0", "100"):
        words = [sys.executable, "-m", "ported.main", argument]
        real = DIALECTS[version].real_lua().eval(REAL)
        assert subprocess.check_output(words, cwd=tmp_path) == real(
            MAIN.encode(), argument.encode()
        )
