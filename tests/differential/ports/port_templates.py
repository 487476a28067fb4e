"""The pieces of ordinary, typable Lua that `generated_projects` puts together.

$type   any expression of that type          $block  some statements
@type   a variable in scope                  !type   one that may be assigned
&type   a new variable, for the rest of the block
^type   a new variable, for the rest of the template

A name is in scope from the next line. With a digit after it, a variable is the same
one throughout the template. `$tag` is a label for a line of output.

Products are reduced and all text is ASCII, so neither of a port's two documented
departures applies. No output depends on the order of `pairs`.
"""

from pathlib import Path

# An `index` is from 1 to 3 in the recorded run, and a `num` an integer. No `int`, `str`
# or container that comes from the input is then 0 or empty, and no `maybe` is nil.
LITERALS = {
    "int": ["1", "2", "3", "7", "10", "0", "(-4)"],
    "index": ["1", "2"],
    "count": ["2", "3"],
    "num": ["2", "5"],
    "float": ["0.5", "2.0", "1.25", "(-3.5)"],
    "str": ['"oak"', '"elm ash"', '"a,b,c"', '"x1"', '"42"'],
    "key": ['"red"', '"blue"'],
    "bool": ["true", "false"],
    "maybe": ["3", "nil"],
    "maybestr": ['"fir"', "nil"],
    "ints": ["{ 3, 1, 2 }", "{ 5, 8, 13, 21 }"],
    "nums": ["{ 4, 2, 6 }"],
    "strs": ['{ "pear", "fig", "lime" }'],
    "map": ["{ red = 1, blue = 2, green = 3 }"],
    "names": ['{ [1] = "one", [2] = "two", [3] = "three", [10] = "ten" }'],
    "set": ["{ red = true, green = true }"],
    "rec": ['{ id = 1, name = "first", note = 5 }'],
    "recs": [
        '{ { id = 2, name = "b", note = 1 }, { id = 1, name = "a", note = 4 },'
        ' { id = 3, name = "c", note = 9 } }'
    ],
    "grid": ["{ { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }"],
    "fn": ["function(n) return n + 1 end"],
}

_FOLDER = Path(__file__).with_name("templates")
LISTS = (_FOLDER / "lists.lua").read_text()
POINT = (_FOLDER / "point.lua").read_text()
STATEMENTS = (_FOLDER / "statements.txt").read_text().strip().split("\n\n")
# By their line's number.
_TRAP_LINES = dict(enumerate((_FOLDER / "traps.txt").read_text().splitlines(), 1))
TRAPS = {at: line for at, line in _TRAP_LINES.items() if not line.startswith("--")}
# Those after the last comment.
QUICK_TRAPS = [at for at in TRAPS if at > max(_TRAP_LINES.keys() - TRAPS.keys())]
# By type, which is the first line of each paragraph.
EXPRESSIONS = {
    paragraph.split()[0]: paragraph.split("\n  ")[1:]
    for paragraph in (_FOLDER / "expressions.txt").read_text().strip().split("\n\n")
}

# What to print of a variable of each type, where the variable itself won't do.
SHOWN = {
    "ints": '#{0}, {0}[1], {0}[0], table.concat({0}, " ")',
    "nums": 'table.concat({0}, " ")',
    "strs": 'table.concat({0}, "|")',
    "map": 'table.concat(lists.keys({0}), " "), {0}.red, {0}.blue',
    "names": "{0}[1], {0}[2], {0}[0]",
    "set": 'table.concat(lists.keys({0}), " "), {0}.blue',
    "rec": "{0}.id, {0}.name, {0}.note",
    "recs": "#{0}, {0}[1] and {0}[1].name",
    "grid": "#{0}[1], {0}[2][2]",
    "fn": "{0}(2)",
    "obj": "{0}.size, {0}.label, {0}.extra, #{0}.items",
}

# Ways to read each of a scenario's parameters from the program's arguments.
READERS = {
    "index": ["tonumber(arg[2])", "math.tointeger(tonumber(arg[2]))"],
    "count": ["math.floor(tonumber(arg[3]))", "#arg[3] * tonumber(arg[3])"],
    "int": ["tonumber(arg[4]) // 1 | 0", "math.floor(tonumber(arg[4]) or 0)"],
    "num": ["tonumber(arg[5])", "tonumber(arg[5]) or 1", "arg[5] + 0"],
    "str": ["arg[6]", 'arg[6] or "none"'],
    "key": ["arg[7]"],
    "ints": [
        "lists.map(lists.split(arg[8], ','), math.tointeger)",
        "lists.parse(arg[8])",
    ],
    "maybe": ["tonumber(arg[9])", "arg[9] and math.floor(arg[9] + 0)"],
    "maybestr": ["arg[10]"],
}

# The ways to write a class. Each has any module that it needs, the opening of a base
# class and of a derived one up to the end of its initialiser, and how to make an
# object. BODY sets fields of `self`.
IDIOMS = {
    "new": {
        "base": """\
local NAME = {}
NAME.__index = NAME

function NAME.new(PARAMETERS)
  local self = setmetatable({}, NAME)
BODY
  return self
end""",
        "derived": """\
local NAME = setmetatable({}, { __index = BASE })
NAME.__index = NAME
NAME.__tostring = BASE.__tostring

function NAME.new(PARAMETERS)
  local self = BASE.new(PARAMETERS)
BODY
  return setmetatable(self, NAME)
end""",
        "make": "NAME.new(ARGUMENTS)",
        "inherited": "BASE.",
    },
    "prototype": {
        "base": """\
local NAME = {}

function NAME:new(...)
  self.__index = self
  local object = setmetatable({}, self)
  object:init(...)
  return object
end

function NAME:init(PARAMETERS)
BODY
end""",
        "derived": """\
BASE.__index = BASE
local NAME = setmetatable({ __tostring = BASE.__tostring }, BASE)

function NAME:init(PARAMETERS)
  BASE.init(self, PARAMETERS)
BODY
end""",
        "make": "NAME:new(ARGUMENTS)",
        "inherited": "BASE.",
    },
    "extend": {
        "module": """\
local Root = {}
Root.__index = Root

function Root:extend()
  local class = {}
  for key, value in pairs(self) do
    if key:sub(1, 2) == "__" then class[key] = value end
  end
  class.__index, class.super = class, self
  return setmetatable(class, self)
end

function Root:__call(...)
  local object = setmetatable({}, self)
  object:new(...)
  return object
end

return Root
""",
        "base": """\
local NAME = class:extend()

function NAME:new(PARAMETERS)
BODY
end""",
        "derived": """\
local NAME = BASE:extend()

function NAME:new(PARAMETERS)
  NAME.super.new(self, PARAMETERS)
BODY
end""",
        "make": "NAME(ARGUMENTS)",
        "inherited": "NAME.super.",
    },
    "factory": {
        "module": """\
return function(base)
  local class = {}
  for key, value in pairs(base or {}) do class[key] = value end
  class.__index = class
  return setmetatable(class, {
    __call = function(self, ...)
      local object = setmetatable({}, self)
      object:init(...)
      return object
    end,
  })
end
""",
        "base": """\
local NAME = class()

function NAME:init(PARAMETERS)
BODY
end""",
        "derived": """\
local NAME = class(BASE)

function NAME:init(PARAMETERS)
  BASE.init(self, PARAMETERS)
BODY
end""",
        "make": "NAME(ARGUMENTS)",
        "inherited": "BASE.",
    },
}
