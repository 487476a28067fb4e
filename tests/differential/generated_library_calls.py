"""Random calls of Lua's library, mostly with arguments of the right types.

A program logs each call's results or error, and what became of the tables it was given.
"""

import random

from dialects import LUA_54

PRELUDE = """local function show(v, depth)
  if v ~= v then return 'nan' end
  if type(v) == 'string' then return "'" .. v:gsub('%-nan', 'nan') .. "'" end
  if type(v) == 'number' then return v .. ('/%.17g'):format(v) end
  if type(v) == 'boolean' then return tostring(v) end
  if type(v) ~= 'table' or depth then return type(v) end
  local parts = {}
  for k, item in next, v do parts[#parts + 1] = show(k, 1) .. '=' .. show(item, 1) end
  table.sort(parts)
  return '{' .. table.concat(parts, ',') .. '}'
end
local log = arg
local function note(...)
  local line = ''
  for at = 1, select('#', ...) do line = line .. ' ' .. show((select(at, ...))) end
  log[#log + 1] = line
end
local function echo(...) note('echo', ...) return ... end
local function drain(step, state, key)
  for _ = 1, 6 do
    key = echo(step(state, key))
    if key == nil then break end
  end
end
local function logged(...)
  local items, class = {...}, {}
  function class.__index(_, k) return items[echo(k)] end
  function class.__newindex(_, k, v) items[echo(k, v)] = v end
  function class.__len() return #items end
  return setmetatable({}, class)
end"""

# The values that each letter of a signature stands for.
# fmt: off
_SMALL = ["0", "1", "1", "2", "2", "3", "4", "-1", "-2", "9", "-9", "2.0", "'2'", "1.5"]
_INTEGERS = [
    *_SMALL, "31", "32", "33", "64", "255", "256", "-0.0", "-2.5", "0x7fffffff",
    "-2147483648", "65", "1000",
]
_NUMBERS = [
    *_INTEGERS, "0.5", "0.1", "1e15", "1e100", "1e-7", "2^31", "2^32 + 5", "2^53",
    "123456789012345", "1/0", "-1/0", "1/3", "'0x10'", "' 1e1 '", "-0.75",
]
_TEXTS = [
    "''", "'a'", "'abc'", "'hello world'", "'a,b,,c'", "' x = 10 '", r"'a\0b'", "12",
    r"'\n\r\t\"\\\1\200'", "'(a(b))c'", "'aé€'", "'AbC-1'", "1.5", "'%'", "'10'",
]
_NUMERALS = [
    "'10'", "' 0x1F '", "'1e2'", "'1e'", "'.5'", "'5.'", "'0x.8p1'", "'-7'", "'z'",
    "''", "'inf'", "'nan'", "'1 2'", r"'1\0'", "'9007199254740993'", "'+3'", "'- 3'",
    "'0x'", "'99999999999999999999'", "'0b11'", "'-0'", "'ff'", "12", "1.5",
]
_PATTERNS = [
    "''", "'a'", "'.'", "'%a+'", "'%w*'", "'[^,]*'", "'(%a)(%a)'", "'()'", "'^a'",
    "'c$'", "'%s*'", "'%b()'", "'%f[%w]%w+'", "'%z'", "'%g+'", r"'\0'", "'(a)%1'",
    "'.-'", "'b?'", "'[a-c]'", "'[%]]'", "'%'", "'[a'", "'(a'", "'a)'", "'%2'", "'%f'",
    "'%b'", "'^'", "'(%w+) = (%w+)'", "'()a*()'", "'%0'",
]
_REPLACEMENTS = [
    "'x'", "''", "'%0%0'", "'<%1>'", "'%2'", "'%%'", "'%'", "'%x'", "1", "echo",
    "{a = 1, b = false, abc = 'z'}", "{a = {}}", "function() end", "string.upper",
]
_FORMATS = [
    *(f"'%{how}{kind}'" for kind in "dixXouc" for how in ("", "5", "-5", "03", ".3")),
    *(f"'%{how}{kind}'" for kind in "feEgG" for how in ("", "+.2", "#", "010.3")),
    "'%a'", "'%F'", "'% d'", "'%#x'", "'%q'", "'%q'", "'%s'", "'%'", "'%y'", "'%100d'",
    "'%------d'", "'%.123f'", "'%%%d %d'", "'%#d'",
]
_TEXT_FORMATS = [
    "'%s'", "'%q'", "'%5s|'", "'%-5s|'", "'%.2s'", "'%05s'", "'%10q'", "'%s%s'",
]
_LISTS = [
    "{}", "{1}", "{3, 1, 2}", "{'b', 'a', 'c', 'd'}", "{1.5, 'x', 2}", "{1, 2, n = 5}",
    "{1, {}}", "logged(3, 1, 2)",
]
_OBJECTS = [
    f"setmetatable({{7}}, {{__{event}}})"
    for event in (
        "index = {1, 2}", "metatable = 'locked'",
        "tostring = function() return 'o' end", "tostring = function() return 1 end",
        "pairs = echo", "ipairs = echo", "call = echo", "len = function() return 2 end",
        "name = 'Thing'",
    )
]
_FUNCTIONS = [
    "echo", "function() end", "function() error('no') end", "function() error() end",
    "function() error(12) end", "function() error({}) end", "coroutine.yield", "error",
    "function(a, b) return a > b end", "function(...) return coroutine.yield(...) end",
]
_SOURCES = [
    f"[==[{text}]==]"
    for text in (
        "return 1", "return ...", "x = = 1", "return 7 // 2", "return 1 & 3", "goto a",
        "goto a ::a::", "break", "for i = 1, 2 do break x = 1 end", ";", "return;;",
        r"return '\q'", r"return '\x41\z  b'", r"return '\u{48}'", r"return '\300'",
        "local x <const> = 1 x = 2", "return 0x1p4, 1e", "return 3x", "f\n(1)",
        "x = 'a", "return [[ [[ ]]", "local goto = 1 return goto", "global x; return y",
        "x =", "for i = 1, 2 do i = 3 end", "return function() return ... end",
        "if x then", "return (function(...) return type(arg) end)()",
        "return _ENV == nil", "x.y = 1", "::a:: ::a::", "return 1 < 'a'",
        "return {} .. 1", "return #nil", "return -{}", "return 'a' + 1",
        "for i = 1, 'x' do end", "for i = '1', '1' do return i end",
        "for k in 5 do end", "local s = 'a' s:absent()", "local t = {} t[0/0] = 1",
    )
]
_ANYTHING = ["nil", "nil", "true", "false", "{}", "echo", "0", "1.5", "'x'", "'3'"]
_VALUES = {
    "k": _SMALL, "i": _INTEGERS, "n": _NUMBERS, "s": _TEXTS, "N": _NUMERALS,
    "p": _PATTERNS, "r": _REPLACEMENTS, "F": _FORMATS, "S": _TEXT_FORMATS, "l": _LISTS,
    "o": _OBJECTS, "f": _FUNCTIONS, "c": _SOURCES, "a": _ANYTHING,
    "b": ["2", "8", "10", "16", "36", "1", "37"], "#": ["'#'", *_SMALL],
    # C adds a field's start to its width, and an overflow of that is undefined.
    "w": [it for it in _INTEGERS if it != "0x7fffffff"],
    "P": ["'<i2'", "'>I3'", "'z'", "'s1'", "'<d'", "'c2'", "'i17'", "'!4 b i4'", "'y'"],
}
# Each call, with a letter for each argument. Those after `?` may be left out.
_CALLS = {
    "string": "byte s?kk, char ?ii, find sp?ka, format F?nn, format S?sa, format Sa,"
    " gsub spr?k, gsub spr, len s, lower s, match sp?k, rep sk?s, reverse s, sub sk?k,"
    " upper s, gmatch sp?k, gfind sp, pack P?n, unpack Ps?k, packsize P",
    "table": "concat l?skk, insert l?ka, insert la, remove l?k, sort l?f, unpack l?kk,"
    " pack ?aa, move lkkk?l, getn l, maxn l, foreachi lf, setn lk, create k?k",
    "math": "abs n, ceil n, floor n, fmod nn, mod nn, modf n, max ?nnn, min ?nnn,"
    " log n?n, exp n, pow nn, frexp n, ldexp ni, log10 n, atan n?n, atan2 nn, deg n,"
    " tointeger n, type a, ult ii, cosh n, sqrt n",
    "bit32": "band ?nn, bor ?nn, bxor ?nn, btest ?nn, bnot n, lshift ni, rshift ni,"
    " arshift ni, lrotate ni, rrotate ni, extract nw?w, replace nnw?w",
    "bit": "band n?n, bor n?n, bxor n?n, bnot n, lshift ni, rshift ni, arshift ni,"
    " rol ni, ror ni, bswap n, tobit n, tohex n?k",
    "utf8": "char ?ii, codepoint s?kk, len s?kk, offset sk?k, codes s",
    "coroutine": "wrap f, create a, resume a, status a, running ?a, isyieldable ?",
    "": "assert ?as, error ?ak, error s?k, getmetatable o, setmetatable o?a, ipairs l,"
    " ipairs o, pairs o, pcall f?a, pcall o, xpcall ff?a, rawequal ?aa, rawget la,"
    " rawset laa, rawlen a, select #?aa, tonumber N, tonumber N?b, tostring n, type ?a,"
    " load c?s, load c, loadstring c?s, loadstring c, newproxy ?a, next l",
}
# fmt: on
# What is done with the results of those that return a function.
_USES = {
    **dict.fromkeys(["gmatch", "gfind", "ipairs", "pairs", "codes"], "drain(@)"),
    **dict.fromkeys(["load", "loadstring"], "note(assert(@)(1))"),
    "wrap": "local step = @ note(step(1, 2)) note(step(3)) note(step())",
}


def program(seed, dialect=LUA_54, calls=25):
    chance = random.Random(seed)
    signatures = [
        (f"{library}.{name}".lstrip("."), letters)
        for library, entries in _CALLS.items()
        for name, letters in map(str.split, entries.split(","))
        if dialect.allows(f"{library}.{name}".lstrip("."))
    ]
    lines = [_call(chance, *chance.choice(signatures)) for _ in range(calls)]
    return dialect.respell("\n".join([PRELUDE, *lines, ""]))


def _call(chance, function, letters):
    required, _, optional = letters.partition("?")
    letters = required + optional[: chance.randint(0, len(optional))]
    if chance.random() < 0.04:
        letters = letters[:-1]
    values = [
        chance.choice(_ANYTHING if chance.random() < 0.05 else _VALUES[letter])
        for letter in letters
    ]
    # A constant, a variable and a method each take their own way through the compiler.
    names = [f"v{at}" for at in range(len(values))]
    arguments = [
        name if value[0] in "{l" or chance.random() < 0.5 else value
        for name, value in zip(names, values, strict=True)
    ]
    library, _, name = function.rpartition(".")
    call = f"{function}({', '.join(arguments)})"
    if library == "string" and values and chance.random() < 0.3:
        call = f"v0:{name}({', '.join(arguments[1:])})"
    use = _USES.get(name, "note(@)").replace("@", call)
    start = f"local {', '.join(names)} = {', '.join(values)}" if values else ""
    tables = "".join(f", v{at}" for at, it in enumerate(values) if it[0] == "{")
    return f"do {start}\nnote(select(2, pcall(function() {use} end)){tables}) end"
