"""One function that reaches beyond typed code costs the others nothing."""

import pytest
from command_line import not_under_wine
from test_ports_never_differ import run_ported, write_port

pytestmark = not_under_wine

TOOLS = """local tools = {}
local function copy(from)
  local to = {}
  for key, value in pairs(from) do to[key] = value end
  return to
end
function tools.half(n) return math.floor(n / 2) end
function tools.reload(name)
  local saved = copy(_G)
  package.loaded[name] = nil
  xpcall(function() require(name) end, function(e) print(e:match("[^\\n]*")) end)
  for key in pairs(saved) do _G[key] = saved[key] end
end
function tools.put(into, key) into[key] = print end
function tools.spoil(key) tools.put(_G, key) end
return tools
"""
MAIN = """local tools = require 'tools'
print(tools.half(7))
tools.reload(arg[1] or 'absent')
tools.spoil(arg[2] or 'spare')
"""


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reloading")
    write_port(folder, MAIN, True, tools=TOOLS)
    return folder


def test_other_functions_stay_typed_and_a_missing_module_has_luas_place(port):
    assert "(n: int) -> int:" in (port / "ported" / "tools.py").read_text()
    assert run_ported(port).stdout == "3\n./tools.lua:11: module 'absent' not found:\n"


def test_reloading_a_typed_module_raises(port):
    assert "can't reload or replace 'tools'" in run_ported(port, "tools").stderr


def test_a_function_that_is_given_the_globals_cannot_change_them_unseen(port):
    assert "would miss this change to 'math'" in run_ported(port, "x", "math").stderr


def test_a_dynamic_key_of_a_set_of_strings_is_not_taken_for_a_float(tmp_path):
    main = """local seen = {}
    for _ = 1, 2 do seen[load("return 'a'")()] = true end
    print(seen["a"], seen["b"])"""
    write_port(tmp_path, main, True)
    assert "table_key" not in (tmp_path / "ported" / "main.py").read_text()
    assert run_ported(tmp_path).stdout == "true\tnil\n"


def test_lua_from_outside_can_call_a_constructor(tmp_path):
    box = """local Box = {}
    Box.__index = Box
    function Box.new(size) return setmetatable({size = size}, Box) end
    function Box:area() return self.size * self.size end
    return Box"""
    main = "local Box = require 'box' print(Box.new(2):area()) require 'outside'"
    write_port(tmp_path, main, box=box)
    outside = "print(pcall(function() return require('box').new(3):area() end))"
    (tmp_path / "outside.lua").write_text(outside)
    assert run_ported(tmp_path).stdout == "4\ntrue\t9\n"


def test_exact_code_may_catch_an_error_whose_message_it_drops(tmp_path):
    main = """local m = require 'm' debug.getupvalue(print, 1)
    local function fails(...) return not pcall(...) end
    local ok = pcall(m.add, {})
    pcall(m.add, {})
    print(ok, fails(m.add, {}), fails(m.add, 1))
    local function first(...) print(...) end
    first(pcall(m.add, {}))"""
    module = "local m = {} function m.add(x) return x + 1 end return m"
    write_port(tmp_path, main, m=module)
    ended = run_ported(tmp_path)
    assert ended.stdout == "false\ttrue\tfalse\n"
    assert "word this error differently" in ended.stderr


@pytest.mark.parametrize("call", ["m.guarded()", "m.nested()", "tail()"])
def test_a_typed_function_sees_only_a_certain_caller(call, tmp_path):
    main = f"""local m = require 'm' debug.getupvalue(print, 1)
    local function tail() return m.line() end
    print(m.line())
    print({call})"""
    module = """local m = {}
    function m.line() local info = debug.getinfo(2, "l") return info.currentline end
    function m.nested() local line = m.line() return line end
    function m.guarded()
      local ok, info = pcall(debug.getinfo, 2, "l")
      return ok and info.currentline
    end
    return m"""
    write_port(tmp_path, main, m=module)
    ended = run_ported(tmp_path)
    assert ended.stdout == "3\n"
    assert "can't show the calls" in ended.stderr
