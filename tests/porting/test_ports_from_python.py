"""Python's own code imports a port, and passes it Python's values."""

import pytest
from command_line import not_under_wine, output_of, python
from test_ports_never_differ import write_port

pytestmark = not_under_wine

LIBRARY = """
local m = {}

function m.describe(value)
  if type(value) ~= "table" then return type(value) .. ":" .. tostring(value) end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = key .. "=" .. m.describe(item)
  end
  return "{" .. table.concat(parts, " ") .. "}"
end

function m.either(first, second) return first or second end
function m.push(items, item) items[#items + 1] = item end
function m.apply(action, ...) return action(...) end
function m.make(key, value) return setmetatable({[key] = value}, {}) end
function m.values(items)
  local found = {}
  for _, item in pairs(items) do found[#found + 1] = item end
  return found
end

local Box = {}
Box.__index = Box
function Box.new(content) return setmetatable({content = content}, Box) end
function Box:is_set() return self.content and "yes" or "no" end
function Box:swap(content)
  local old = self.content
  self.content = content
  return old, m.describe(content)
end
m.Box = Box

return m
"""
CALLER = """
from ported import m
from ported.m import Box, describe

print(describe({"a": [1, True], "b": "x"}))
print(m.either(False, True), m.either(second=2, first=0))
items = [1]
m.push(items, "two")
print(items, m.either(None, items) is items)
print(m.apply(lambda flag, size: (not flag, size + 1), False, 1))
print(m.make("on", True).on, describe(m.make("on", False)))
print(m.values([items, True]))
box = Box(False)
print(box.is_set(), box.swap([True]), box.is_set())
"""
EXPECTED = """\
{a={1=number:1 2=boolean:true} b=string:x}
True 0
[1, 'two'] True
(True, 2)
True {on=boolean:false}
[[1, 'two'], True]
no (False, '{1=boolean:true}') yes
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    write_port(folder, "require 'm'", m=LIBRARY)
    return folder


def test_dynamic_parameters_take_pythons_values(folder):
    text = (folder / "ported" / "m.py").read_text()
    assert "def describe(value: Value" in text
    assert "-> list[Value]:" in text
    assert output_of(python("-c", CALLER, cwd=folder)) == EXPECTED


ANNOTATED = """
local m = {}

---@alias Names string[]

---@class Link
---@field weight integer
---@field following? Link

---@param names Names
---@param options? {separator: string}
function m.join(names, options)
  return table.concat(names, options and options.separator or ",")
end

---@param link Link
function m.total(link)
  return link.weight + (link.following and m.total(link.following) or 0)
end

return m
"""


def test_annotated_records_become_dataclasses(tmp_path):
    write_port(tmp_path, "require 'm' require 'géo'", m=ANNOTATED, géo="return 1")
    code = """
from ported.m import Link, Options, join, total
print(join(["a", "b"], Options("-")), join(["c", "d"]), total(Link(1, Link(2))))
"""
    assert output_of(python("-c", code, cwd=tmp_path)) == "a-b c,d 3\n"
    for name in ("m.py", "main.py"):
        assert "intopy.runtime" not in (tmp_path / "ported" / name).read_text("utf-8")


def test_python_may_pass_any_value_of_a_declared_type(tmp_path):
    library = """
    local m = {}
    function m.pick(items, positions) return items[positions[#positions]] or -1 end
    function m.label(is_on) return is_on or "off" end
    function m.getter(items) return function(at) return items[at] or -1 end end
    return m
    """
    main = """
    local m = require 'm'
    print(m.pick({5, 6}, {1, 2}), m.label(true), m.getter({5, 6})(1))
    """
    write_port(tmp_path, main, m=library)
    code = """
from ported.m import getter, label, pick
print(pick([5, 6], [0]), label(False), getter([5, 6])(0))
"""
    assert output_of(python("-c", code, cwd=tmp_path)) == "-1 off -1\n"
