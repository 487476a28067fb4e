"""Random statements whose operands log every metamethod that they run.

Each function of a program is called many times. In some rounds its operands are numbers
and plain tables, so speculation succeeds. In others they may be anything, so it fails
midway, and the log shows any metamethod that then runs twice or out of order.
"""

import random
import re

from dialects import LUA_54

PRELUDE = """
local log, type, select, tostring, pcall = arg, type, select, tostring, pcall
local setmetatable, rawset, rawget, next = setmetatable, rawset, rawget, next
local format, concat, sort, floor = string.format, table.concat, table.sort, math.floor
local kind = math.type or function(v) return type(v) == "number" and "float" end
local yield, wrap, running = coroutine.yield, coroutine.wrap, coroutine.running
local main = running()
local function can_yield() return running() ~= main end
-- `unusual_share` is in sixteenths. Metamethods call `side_effect`, if it is set.
local state, unusual_share, tables, count, side_effect = 1, 0, {}, 0, nil
local function roll(sides)
  state = state * 48271 % 2147483647
  return floor(state / 256) % sides + 1
end
local function show(v)
  if type(v) == "table" then return "<" .. tostring(rawget(v, "id")) .. ">" end
  if kind(v) == "float" then return v ~= v and "nan" or format("%.17e", v) end
  if type(v) == "string" then return "'" .. v:gsub("%-nan", "nan") .. "'" end
  return type(v) == "function" and "function" or tostring(v)
end
local function note(...)
  local parts = {}
  for at = 1, select("#", ...) do parts[at] = show((select(at, ...))) end
  log[#log + 1] = concat(parts, " ")
end
local EDGES = {0, -1, 63, 64, 255, 1 << 30, -(1 << 30), 1 << 32, (1 << 53) + 1, 1 << 62,
  math.maxinteger, math.mininteger, 3037000500, -0.0, 0.0, 2.0, 1.0, -2.5, 1 / 0,
  -1 / 0, 0 / 0, 2 ^ 53, 2 ^ 63, 1e308}
local ODD = {false, true, "2", "0x10", "1.5", "x", "", note, {id = "bare"}}
local number, table_, text, callable
local function record(...)
  note(...)
  local choice = roll(24)
  if choice == 1 then error("blamed", 3) end
  if choice == 2 and can_yield() then yield() end
  if choice > 12 and side_effect then side_effect(roll(8)) end
end
local Logged = {}
for event in ("add sub mul div mod idiv pow unm band bor bxor shl shr bnot concat")
  :gmatch("%a+") do
  Logged["__" .. event] = function(a, b)
    -- Real Lua can't yield through the metamethods of strings.
    local tell = type(a) == "string" and note or record
    tell(event, a, b)
    if roll(8) > 1 then return number(), "extra" end
  end
end
for event in ("eq lt le"):gmatch("%a+") do
  Logged["__" .. event] = function(a, b)
    record(event, a, b)
    return roll(2) == 1 and 0 or nil
  end
end
local function field(key)
  if key == "t" then return table_() end
  if key == "s" then return text() end
  if key == "m" or key == "sub" or key == "close" then return callable() end
  return number()
end
function Logged.__index(t, k) record("index", t, k) return field(k) end
function Logged.__newindex(t, k, v) record("newindex", t, k, v) end
function Logged.__len(t) record("len", t) return ({0, 1, 2, 1.0, 1.5})[roll(5)] end
function Logged.__call(...) record("call", ...) return number() end
local function echo(...) record("echo", ...) return number() end
local function several(...) record("several", ...) return number(), number() end
local function nothing(...) record("nothing", ...) end
local function named(t) count = count + 1 rawset(t, "id", count) return t end
local function filled()
  local t = named{roll(9), roll(9) / 2, roll(9), x = roll(5), y = roll(9) / 4}
  t.real, t.s, t.m, t.close, t.t = roll(3), "hello", echo, several, t
  return t
end
local Parent = filled()
local Child = {__index = Parent}
local Distant = {__index = setmetatable(named{x = 7}, Logged)}
local Reader = {__index = Logged.__index, __eq = Logged.__eq}
local METATABLES = {Logged, Child, Distant, Reader, {__newindex = Logged.__newindex}}
local function metatable()
  local shared = METATABLES[roll(#METATABLES)]
  if roll(3) > 1 then return shared end
  local copy = {}
  for k, v in next, shared do copy[k] = v end
  return copy
end
local function is_unusual() return roll(16) <= unusual_share end
local function odd() return ODD[roll(#ODD + 1)] end
local function logged() return setmetatable(named{}, Logged) end
function number()
  if is_unusual() then return roll(5) == 1 and odd() or logged() end
  local choice = roll(8)
  if choice <= 2 then return EDGES[roll(#EDGES)] end
  return choice == 3 and roll(12) / 4 or roll(4)
end
function table_()
  if is_unusual() and roll(8) == 1 then
    local v = odd()
    return type(v) == "table" and named{} or v
  end
  local t = filled()
  tables[#tables + 1] = t
  t.x, t.y = number(), number()
  if is_unusual() then
    for _, k in next, {"x", "y", "t", "s", "m", "real", 2} do
      if roll(2) == 1 then t[k] = nil end
    end
    setmetatable(t, metatable())
  end
  return t
end
function text()
  if is_unusual() then return number() end
  return ("hey"):rep(roll(3) - 1)
end
function callable()
  if is_unusual() then return roll(4) == 1 and odd() or logged() end
  return ({echo, echo, several, nothing})[roll(4)]
end
local function list()
  local t = named(roll(3) == 1 and {} or {1, 2})
  return is_unusual() and setmetatable(t, metatable()) or t
end
local function dump(t)
  local parts = {}
  for k, v in next, t do parts[#parts + 1] = show(k) .. "=" .. show(v) end
  sort(parts)
  note(concat(parts, ","))
end
local u, U, capture
local function change_operands(choice)
  local t = tables[roll(#tables + 1)] or Parent
  if capture and roll(2) == 1 then capture(choice)
  elseif choice == 1 then u = number()
  elseif choice == 2 then U = table_()
  elseif choice == 3 then g = number()
  elseif choice == 4 then rawset(t, "x", number())
  elseif choice == 5 then rawset(t, "y", nil)
  elseif choice == 6 then rawset(t, 1, roll(9))
  elseif choice == 7 then Parent.y = roll(9)
  elseif t ~= nil and not rawequal(t, Parent) then setmetatable(t, metatable()) end
end
local function try(name, body, rounds, may_yield)
  for round = 1, rounds do
    state, unusual_share, tables = name * 1000 + round, round % 4 * 2, {}
    side_effect = round % 3 ~= 0 and change_operands or nil
    u, U, g, G = number(), table_(), number(), table_()
    capture = nil
    local l = list()
    local function run()
      note(name, round, pcall(body, number(), number(), number(), table_(), table_(),
        text(), callable(), l, roll(3), number(), number()))
      return true
    end
    if may_yield and round % 5 == 0 then
      local resume = wrap(run)
      while not resume() do note("yielded") end
    else run() end
    note(u, g)
    dump(l)
    for at = 1, 4 do dump(tables[at] or {}) end
  end
end
"""
# Changes to the global state. A program starts with one of them.
SETTINGS = [
    *[""] * 6,
    "debug.setmetatable(nil, Logged)",
    "debug.setmetatable(0, Logged) debug.setmetatable(true, Logged)",
    "debug.setmetatable(note, Logged)",
    # `__lt` needs `__le` beside it: unlike lua5.4, lupa never tries `__lt` for `<=`.
    "local m = getmetatable('') m.__add, m.__mul, m.__lt = echo, echo, echo"
    " m.__le = echo",
    "math.floor, math.max, string.sub, table.insert = echo, several, echo, echo",
    "math.abs, string.byte, math.sqrt = nil, nothing, logged()",
    "local _ENV = setmetatable({math = math, string = string, table = table}, Logged)",
    "debug.setmetatable(0, Logged) local _ENV = 5",
]
# Lets metamethods assign the function's own variables.
_CAPTURE = """ capture = function(n) if n < 4 then a = number() elseif n < 7 then \
p = table_() elseif n == 7 then k = roll(3) else f, s = callable(), text() end end"""
_PROVEN = """local i, r, big, n, numbers = 1, 0.5, 3, 2, {1, 2} \
if roll(2) == 1 then i, r, n = 3, -0.0, 2.5 end \
if roll(2) == 1 then big = -0x7000000000000001 end \
if roll(3) == 1 then i, big, n = 0, big * big + 0x7fffffffffffffff, big end"""
_VARIABLES = [*"aaabbckirnug", "big", "p.x", "q.y", "own.x"]
_CONSTANTS = [
    *("1", "1", "2", "2", "3", "-1", "7", "255", "0.5", "2.0", "1.0", "1000003", "'2'"),
    *("0x7fffffffffffffff", "0x100000000", "4611686018427387904", "1e308"),
]
# Operands whose proven type is seldom the right one.
_MISTYPED = [
    *("nil", "true", "false", "0", "1", "-1", "-2.5", "1 / 0", "0 / 0", "'x'", "''"),
    *("'3'", "{}", "echo", "i", "r", "n", "own", "k < 2", "not a", "function() end"),
    *("s .. ''", "...", "1 << 63", "-0.0", "2 ^ 53", "$C", "$C and '4' or '9'"),
    *("$C and 1.0 or 2.0", "$C and 1 or 2"),
]
_ARITHMETIC = [*"++++---***//%^&|~", "//", "<<", ">>"]
_ORDERS = ["<", "<=", ">", ">=", "==", "~="]
# A capital after `$` stands for a part: see `_Writer.fill`.
_NUMBERS = [
    *["($N $A $N)"] * 14,
    *["$T.x", "$T.y", "$T[$K]"] * 2,
    *("(- $N)", "(~ $N)", "($N ^ 2)", "($N >> 3)", "($N << 40)", "($N & 255)"),
    *("($N + 1)", "($N - 1)", "($N % 3)", "($N // 2)", "($N * 0.5)", "($N / 0)"),
    *("$T.real", "#l", "#$S", "$F", "($F)", "($N or $N)", "($C and $N or $N)"),
    *("math.floor($N)", "math.abs($N)", "math.max($N, $N)", "math.sqrt($N)"),
    *("math.min($N, $N, $N)", "math.ceil($N)", "($S):byte($K)", "string.len($S)"),
    *("select('#', ...)", "(select($K, ...))", "(...)", "assert($N)"),
]
_CONDITIONS = [
    *["($N $O $N)"] * 6,
    *["($C and $C)", "($C or $C)"] * 2,
    *("($T == $T)", "($T ~= $T)", "(not $C)", "$N", "$F", "($S $O $S)", "($T < $T)"),
    *("(type($V) == 'number')", "(type($V) ~= 'table')", "($V == nil)"),
    *("($C and $C and $C)", "(not ($C or $C))", "($C == $C)"),
]
_TABLES = ["$T.t", "$T.t", "($T or $T)", "($C and $T or $T)", "$T['t']"]
_TEXTS = [
    *("$T.s", "($S .. $S)", "($S .. $K .. $S)", "($S):sub($K, $K)", "type($V)"),
    *("string.sub($S, $K)", "('ab'):rep(k)", "string.char($K)", "($S):sub(k, k)"),
]
_CALLS = [
    *("f($V)", "f($V, $V)", "$T:m($V)", "$T.m($V, $V)", "echo($V, $V, $V)", "$T($V)"),
    *("f()", "$T:close($V)", "f($V, ...)", "several($V, $F)", "$T[$K]($V)"),
]
_KEYS = ["k", "k", "1", "2", "i", "(k + 1)", "(i - 1)", "(a + b)", "$N", "$N"]
_VALUES = [
    *["$N"] * 8,
    *("$C", "$C", "$T", "$S", "nil", "({x = $N, y = $V}).y", "({$N, $V})[k]"),
    "setmetatable({x = $V, y = $N}, Child).x",
    "setmetatable({x = $V}, metatable()).x",
]
_STATEMENTS = [
    *("a = $W + 1", "a = $W - 1", "a = $W $A $N", "a = $W $O $W", "$T[$W] = $W * n"),
    *("a = $N", "b = $N", "u = $N", "g = $N", "p = $T", "s = s .. $S", "a = a $A $N"),
    *("a = a.x or $N", "a = $C and a or $N", "p = p.t", "a, b = $N, $N", "a, c = $F"),
    *("$T.x = $V", "$T.y = $N", "$T[$K] = $V", "$T[$S] = $V", "$T[$T] = $V"),
    *("$P.x = $P.x $A $N", "$P.y = $N $A $P.x", "$P.x = $N $A $N", "$P.t.x = $N + $N"),
    *("$P.x = $V $P.y = $V", "$P[k] = $P[k] + $N", "$P.x, $P.y = $N, $N", "g = g + $N"),
    *("$P[k], $P[i] = $P[i], $P[k]", "$P[a], $P[b] = $P[b], $P[a]", "u = u $A $N"),
    "do local held = $P[k] $P[k] = $P[a] $P[a] = held note(held) end",
    *("l[#l + 1] = $V", "table.insert(l, $N or 1)", "$F", "note($V, $V)", "note($V)"),
    *("if $C then $B end", "if $C and $C then $B end", "if $C then $B else $B end"),
    *("if $C then $B elseif $C then $B elseif $C then $B end", "if $C then return end"),
    *("if $C or $C then return a end", "if $C then return $V, $V end"),
    *("if $C then return $F end", "do return $N end", "do local v = $V note(v) end"),
    "for i = 1, 2 do if $C then break end $B end",
    "for i = 1, 2 do if $C then goto $L end $B ::$L:: end",
    "for i = 1, 2 do if $C then for _ = 1, 2 do if $C then goto $L end end $B end $B"
    " ::$L:: end",
    "do local n = 0 while n < 2 and $C do n = n + 1 $B end end",
    "do local n = 0 repeat n = n + 1 $B until n > 1 or $C end",
    "for _, c in ipairs{$N or 1, 2} do $B end",
    "for _ = 1, 2 do local p, a = $T, $N; (function(...) a = $N $P.x = a + $N end)()"
    " note(a) end",
]
# Blocks to nest. Each runs the code that replaces its `@` once, in nearly all cases.
_BLOCKS = [
    *("if k < 9 then @ end", "if k + 1 > 0 and k < 9 then @ end note(a)"),
    *("if k > 9 then a = 1 else @ end", "if k > 9 then elseif k * 2 < 9 then @ end"),
    *("for _ = 1, 1 do @ end", "while k < 9 do @ break end", "repeat @ until k < 9"),
    *("for _ in ipairs{1} do @ end", "do local _ <close> = nil @ end"),
    "for _ = 1, 1 do if k > 9 then goto $L end do @ end ::$L:: end",
    "do local v = (function(...) @ end)(...) note(v) end",
]
_SIZES = [4, 7, 9, 12, 14, 16, 18, 22, 26, 29, 31, 35, 45]
_NUMERIC = [form for form in _NUMBERS if not re.search(r"\$[TSFCK]|\.\.\.", form)]
# Long expressions of proven integers, which need no check but for overflow.
_INTEGERS = [
    *["($W + $W)", "($W - $W)", "($W * $W)"] * 3,
    *("($W % $W)", "($W // $W)", "($W + 1)", "($W - 1)", "(- $W)", "($W & $W)"),
    *("($W ~ $W)", "($W >> 3)", "($W << 9)", "($W << i)", "($W % 7)", "($W & 255)"),
    *("($C and $W or $W)", "($W + $W + $W + $W)", "(big % 5 * $W)", "(~ $W)"),
]


class _Writer:
    def __init__(self, seed, large_share, dialect):
        self.dialect = dialect
        self.random = random.Random(seed)
        self.labels = 0
        self.mistyped = self.random.choice([0, 0.02, 0.15])
        self.numbers = self.random.choice([_NUMBERS, _NUMBERS, _NUMERIC])
        self.large_share = large_share

    def pick(self, choices):
        return self.random.choice(self.dialect.allowed(choices))

    def fill(self, forms, depth):
        """One of these forms, with each `$` part made at random."""
        pick = self.pick
        head, *parts = pick(forms).split("$")
        self.labels += 1
        # These are the same throughout one form.
        fixed = {"P": pick(["p", "p", "q", "U", "own"]), "L": f"label{self.labels}"}
        for part in parts:
            head += fixed.get(part[0]) or self.part(part[0], depth - 1)
            head += part[1:]
        return head

    def part(self, letter, depth):
        pick = self.pick
        is_leaf = depth <= 0 or self.random.random() < 0.2
        if letter in "NTSCKV" and self.random.random() < self.mistyped:
            return f"({self.fill(_MISTYPED, depth)})"
        match letter:
            case "A" | "O":
                sign = pick(_ARITHMETIC if letter == "A" else _ORDERS)
                return pick(["", "", "", "\n"]) + sign + pick(["", "", "", "\n"])
            case "N" if is_leaf:
                return pick(_VARIABLES if self.random.random() < 0.8 else _CONSTANTS)
            case "W" if depth <= 0 or self.random.random() < 0.1:
                return pick(["i", "big", "big", "big", "#'abc'", "3", "#numbers"])
            case "T" if is_leaf or self.random.random() < 0.6:
                return pick(["p", "p", "p", "q", "q", "U", "G", "own"])
            case "S" if is_leaf or self.random.random() < 0.5:
                return pick(["s", "s", "'x'", "p.s"])
            case "C" if depth <= 0:
                return self.fill(["($N $O $N)", "a", "(p == q)"], 0)
            case "F" if depth <= 0:
                return pick(["f()", "echo(a)", "p:m()"])
            case "B":
                return ";" + self.fill(_STATEMENTS if depth > 1 else ["a = $N"], depth)
        forms = {"N": self.numbers, "C": _CONDITIONS, "T": _TABLES, "S": _TEXTS}
        forms |= {"F": _CALLS, "K": _KEYS, "V": _VALUES, "W": _INTEGERS}
        return self.fill(forms[letter], depth)

    def statement(self):
        pick = self.pick
        text = ";" + self.fill(_STATEMENTS, pick([2, 3, 3, 4, 5]))
        choice = self.random.random()
        if choice < self.large_share:
            links = [
                f"k + {n % 7} == q.x + 7 then a = {n}" for n in range(pick(_SIZES))
            ]
            text = f";if {' elseif '.join(links)} else {text} end"
        elif choice < 2 * self.large_share:
            blocks = self.random.sample(self.dialect.allowed(_BLOCKS), 3)
            for _ in range(pick(_SIZES)):
                text = self.fill(blocks, 2).replace("@", text)
        return text

    def function(self):
        pick = self.pick
        lines = [
            "function(a, b, c, p, q, s, f, l, k, ...)",
            _PROVEN,
            pick(["local own = {1, 2, x = 1, y = a}", "local own = filled()"])
            + pick(["", "", _CAPTURE]),
            *(self.statement() for _ in range(pick([1, 1, 2, 3]))),
            "return a, b, c, p, s, own.x, own.y end",
        ]
        return "\n".join(lines)


def program(seed, functions=12, rounds=16, large_share=0.01, dialect=LUA_54):
    """`large_share` of the statements are in long chains, as many in deep blocks."""
    writer = _Writer(seed, large_share, dialect)
    setting = writer.random.choice(SETTINGS)
    trials = []
    for name in range(functions):
        body = writer.function()
        # Real Lua can't yield through these, and intopy can.
        may_yield = not re.search(r"math\.(min|max)|table\.insert", body)
        trials.append(f"try({name}, {body}, {rounds}, {str(may_yield).lower()})")
    return dialect.respell("\n".join([PRELUDE, setting, *trials]))
