"""Scripts that try to take more time or memory than their limits allow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

from intopy.lua import LuaRuntime

# `N` is the length of a large string, and `M` that of a large table. An operand may
# use those before it.
OPERANDS = {
    "text": "('x'):rep(N)",
    "copy": "text:sub(2) .. 'x'",
    "digits": "('1'):rep(N)",
    "blanks": "(' '):rep(N) .. '1'",
    "accents": r"('\195\169'):rep(N // 2)",
    "surrogates": r"('\237\160\128'):rep(N // 3)",
    "tails": r"'a' .. ('\128'):rep(N)",
    "controls": r"('\1'):rep(N)",
    "brackets": "('('):rep(N // 2) .. (')'):rep(N // 2)",
    "format": "('%s'):rep(math.min(M, 30000))",
    "source": "'for i = 1, 2 do ' .. ('a[b]=c[d]'):rep(math.min(M, 7000)) .. 'end'",
    "list": "filled(function(i) return i, i * 7919 % 10007 end)",
    "floats": "filled(function(i) return i, i * 7919 % 10007 / 3 end)",
    "texts": "filled(function(i) return i, i % 2 == 0 and text or copy end)",
    "map": "filled(function(i) return -i, i end)",
    "keyed": "{[text] = 1, 2}",
    "holes": "holed(filled(function(i) return i, i end))",
    "derived": "chain('__index', math.min(M // 4, 1900), {})",
    "setters": "chain('__newindex', math.min(M // 4, 1900), {})",
    "callable": "chain('__call', M // 4, type)",
    "named": "setmetatable({}, {__name = text})",
    "shown": "setmetatable({}, {__tostring = function() return text end})",
    "joiner": "setmetatable({}, {__concat = function() return text end})",
    "endless": "setmetatable({}, {__index = type, __len = function() return M end})",
}
_HELPERS = """
local function filled(entry)
  local made = {}
  for i = 1, M do local key, value = entry(i) made[key] = value end
  return made
end
local function holed(made)
  for i = 2, M - 1 do made[i] = nil end
  return made
end
local function chain(event, count, last)
  for _ = 1, count do last = setmetatable({}, {[event] = last}) end
  return last
end
"""
SMALL = ("1", "-1", "N", "M", "''", "'x'", "'.'", "'(.*)'", "{}", "type", "true", "nil")

# Each does work by the size of its operands. `...` is `M` values.
EXPRESSIONS = (
    *(f"text {sign} copy" for sign in ("==", "~=", "<", "<=", ">", ">=", "..")),
    *(f"digits {sign} 1" for sign in (*"+-*/%^", "//")),
    *(
        "math.min(text, copy)",
        "math.max(text, copy)",
        "-digits",
        "blanks + 0",
        "text .. 1 .. text",
        "text .. text .. joiner",
    ),
    *("keyed[copy]", "{[text] = 1, [copy] = 2}", "derived.absent", "callable()"),
    *("{...}", "{x = 1, [2] = 2, ...}", "select(2, ...)", "table.pack(...)"),
    *("math.max(...)", "(function(...) return 1, ... end)(...)", "assert(1, ...)"),
    *("pcall(pcall, pcall, select, 1, ...)", "xpcall(select, type, 1, ...)"),
    *("coroutine.wrap(coroutine.yield)(...)", "coroutine.resume(idle(), ...)"),
    *("rawequal(text, copy)", "rawget(keyed, copy)", "rawset(keyed, copy, 1)"),
    *("next(keyed, copy)", "pairs(keyed)(keyed, copy)", "next(holes, 1)"),
    *("tonumber(digits)", "tonumber(digits, 2)", "math.floor(blanks)"),
    *("tostring(named)", "named + 1", "error(text)", "assert(false, text)"),
    *("debug.traceback(text)", "load(source)", "load('', text)", "require(format)"),
    *("os.date(('%c'):rep(math.min(M, 30000)))", "warn(text, text)"),
    *("text:upper()", "accents:lower()", "text:reverse()", "text:sub(2)"),
    *("text:rep(2)", "('x'):rep(N, 'y')", "text:byte(1, M)", "string.char(...)"),
    *("text:find('y')", "text:find(copy, 1, true)", "text:find('x*y')"),
    *("text:match('((((((((.*))))))))')", "text:match('(.*)%1')"),
    *("text:gmatch('.*')()", "brackets:find('%b()')", "text:gsub('x', 'yy')"),
    *("text:gsub('.', '%0%0')", "text:gsub('.+', ('%0'):rep(99))"),
    *("text:gsub('.', {x = text})", "text:gsub('.', tostring)"),
    *("('%s%s'):format(text, text)", "('%q'):format(controls)", "format:format(...)"),
    *("('%s%s%s%s'):format(shown, shown, shown, shown)", "string.pack('s', text)"),
    *("string.pack('c' .. N, '')", "string.unpack('c' .. N, text)"),
    *("string.packsize(('b'):rep(math.min(M, 60000)))", "utf8.char(...)"),
    *("utf8.len(accents)", "utf8.len(surrogates, 1, -1, true)"),
    *("utf8.offset(accents, -N)", "utf8.offset(tails, 0, N)", "utf8.offset(tails, 99)"),
    *("utf8.codepoint(accents, 1, M)", "utf8.codes('')(tails, 1)"),
    *("table.concat(list)", "table.concat(floats, ',', 2)", "table.concat(texts)"),
    *("table.concat(list, text)", "table.concat(endless)", "table.unpack(list)"),
    *("table.unpack(endless)", "table.unpack({}, 1, M)", "table.insert(list, 1, 1)"),
    *("table.insert(list, table.remove(list, 1))", "table.move(list, 1, M, 1, {})"),
    *("table.move(list, 1, 4000, 9, {})", "table.sort(list)", "table.sort(floats)"),
    *("table.sort(texts)", "table.sort(list, math.ult)"),
    *("echo(accents)", "echo(text)", "numbers(M // 2)"),
)
STATEMENTS = (
    "keyed[copy] = 1",
    "keyed[copy], keyed[text] = 1, 2",
    "setters.absent = nil",
    "for _ in pairs(holes) do end",
    "for _ = 1, blanks do break end",
    "local key = copy; (function() key = key end)(); keyed[key] = 1",
)
# Each keeps a little more in each iteration, or hides what it keeps, or makes garbage.
ALLOCATIONS = (
    *(
        f"kept[#kept + 1] = {item}"
        for item in (
            *(
                "0",
                "#kept + 0.5",
                "tostring(#kept)",
                "'item ' .. #kept",
                "{}",
                "{1, 2}",
            ),
            *("{x = 1, y = #kept}", "{[#kept] = 1}", "function() return kept end"),
            *("setmetatable({}, {__index = kept})", "idle()", "text:gmatch('.')"),
            *("load('return 1, ' .. #kept)", "debug.getinfo(1)", "os.date('*t')"),
            *("select(2, pcall(error, 'x'))", "select(2, pcall(math.abs))"),
        )
    ),
    "kept = {kept}",
    "kept = {link = kept}",
    "kept[{}] = true",
    "count = count + 1; kept[-count] = count + 0.5",
    "count = count + 1; rawset(kept, count + 0.5, true); next(kept)",
    "table.insert(kept, #kept + 0.5)",
    "local last = kept; kept = function() return last end",
    "local class = {__index = {}}; for i = 1, 9 do setmetatable({}, class) end;"
    " kept[class] = 1",
    "local co = coroutine.wrap(function() local function dive(n)"
    " if n > 0 then dive(n - 1) end coroutine.yield() end dive(100) end);"
    " co(); kept[co] = 1",
    "local function dive() return {text .. 1, dive()} end dive()",
    "local function dive() return text:upper() .. dive() end dive()",
    "local function dive() for _ in pairs({text .. 1}) do dive() end end dive()",
    "local box = setmetatable({}, {__index = function(box)"
    " box[1] = nil; box[1] = text .. 1; return box[1] .. box.more end});"
    " kept = box.more",
    "local cycle = {text .. 1}; cycle[2] = cycle",
    "setmetatable(kept, {__mode = 'v'})[#kept + 1] = {text .. 1}",
    "setmetatable({text .. 1}, {__gc = type})",
    "collectgarbage('stop'); local cycle = {text .. 1}; cycle[2] = cycle",
    "local co; co = coroutine.wrap(function() local held = text .. 1;"
    " coroutine.yield(co) end); co()",
    "count = count + 1; (format:gsub('s', '%%') .. count):format()",
    "count = count + 1; ('x'):gsub('.', text .. count)",
)


def grant_callbacks(lua: LuaRuntime) -> None:
    lua.globals()["echo"] = lambda value: value + "."
    lua.globals()["numbers"] = lambda count: list(range(1000, 1000 + count))


def library_calls(random: Random) -> Iterator[str]:
    """A call of each function of the safe library, with any arguments."""
    lua = LuaRuntime()
    for library, members in sorted(lua.globals().package.loaded.items()):
        for name in sorted(members.keys()):
            if lua.eval("type(...)", members[name]) == "function" and name != "print":
                pools = random.choices([list(OPERANDS), SMALL], k=random.randint(1, 4))
                arguments = ", ".join(map(random.choice, pools))
                yield f"{library}.{name}({arguments})"


def keeping(expression: str) -> str:
    return f"kept[#kept + 1] = {{{expression}}}"


def preparation(statement: str, length: int, count: int) -> str:
    """Makes, as globals, the operands that a statement needs."""
    lines: list[str] = []
    for name, value in reversed(OPERANDS.items()):
        if re.search(rf"(?<![.:])\b{name}\b", " ".join([statement, *lines])):
            lines.insert(0, f"{name} = {value}")
    sizes = f"N, M, kept, count, iterations = {length}, {count}, {{}}, 0, 0"
    idle = "function idle() local co = coroutine.create(function(...)"
    idle += " coroutine.yield() end) coroutine.resume(co) return co end"
    return "\n".join([sizes, _HELPERS, idle, *lines])


def loop(statement: str, copies: int = 1, persists: bool = True) -> str:
    """Repeats a statement for ever, counting `iterations`. `persists` hides errors."""
    values = "('a'):rep(M):byte(1, -1)" if "..." in statement else ""
    body = f"do {statement} end " * copies
    call = "pcall(once, ...)" if persists else "once(...)"
    return f"""
        local function once(...) {body} end
        local function run(...)
          while true do {call} iterations = iterations + 1 end
        end
        run({values})"""
