"""A store such as `_G[name] = value` costs only the functions that runs replace."""

from command_line import not_under_wine
from test_ports_never_differ import run_ported, write_port

pytestmark = not_under_wine

FRAMEWORK = """
local function expose(name, value) _G[name] = value end
local function mocked(name, action)
  local saved = os[name]
  rawset(os, name, function() return 7 end)
  action()
  rawset(os, name, saved)
end
expose("check", function(value) print(value) end)
expose(arg[1] or "spare", function() return "own" end)
mocked("time", function() check(os.time()) end)
"""
MAIN = "require 'framework' check(require('shapes').area(2.5))"
SHAPES = """
local shapes = {}
function shapes.area(side) return tostring(math.floor(side * side * math.pi)) end
return shapes
"""


def test_the_rest_of_the_library_stays_typed_and_guarded(tmp_path):
    write_port(tmp_path, MAIN, True, framework=FRAMEWORK, shapes=SHAPES)
    assert "area(side: float) -> str" in (tmp_path / "ported/shapes.py").read_text()
    assert run_ported(tmp_path).stdout == "7\n19\n"
    assert run_ported(tmp_path, "another").stdout == "7\n19\n"
    for name in ("tostring", "math"):
        ended = run_ported(tmp_path, name)
        assert ended.stdout == ""
        assert f"would miss this change to '{name}'" in ended.stderr
