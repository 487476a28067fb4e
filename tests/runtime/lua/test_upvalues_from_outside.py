"""`debug` gives Lua's result or refuses, whichever file calls it and whatever words
the other holds."""

import pytest
from lupa.lua54 import LuaRuntime as RealLua

import intopy
from intopy.lua import LuaError, LuaRuntime

TOOLS = """
local function find(f, wanted)
  for i = 1, math.huge do
    local name, value = debug.getupvalue(f, i)
    if name == wanted then return i, value end
    assert(name, wanted)
  end
end
function get(f, name) return (select(2, find(f, name))) end
function set(f, name, value) debug.setupvalue(f, find(f, name), value) end
function id(f, name) return debug.upvalueid(f, (find(f, name))) end
function join(f, name, g, other)
  debug.upvaluejoin(f, find(f, name), g, (find(g, other)))
end
function caller() return debug.getinfo(2, "f").func end
function reload(f) return load(string.dump(f)) end
function set_environment(f, environment)
  f = type(f) == "function" and f or debug.getinfo(f + 1, "f").func
  local name
  name = tostring(f)
  debug.upvaluejoin(f, find(f, "_ENV"), function() return name end, 1)
  set(f, "_ENV", environment)
  return f
end
"""
HONOURED = {
    "a constant": """
        local n = 2 function f() return n * n end set(f, 'n', 70000) show(f(), n)""",
    "a flag": """
        local on = false function f() return on and 1 or 2 end
        set(f, 'on', true) show(f(), on)""",
    "a field of a table": """
        local t = {n = 1} function f() return t.n + 1 end
        get(f, 't').n = '41' show(f())
        setmetatable(get(f, 't'), {__index = {n = 0.5}}).n = nil show(f())""",
    "a test made earlier": """
        local v = tonumber('1')
        if v then function f() return v or 'none' end end
        set(f, 'v', nil) show(f())""",
    "a variable that is only called": """
        local g = tonumber('1') function f() return (g(2)) end
        show(get(f, 'g'))
        set(f, 'g', setmetatable({}, {__call = function(_, n) return n end}))
        show(f(), type(get(f, 'g')))""",
    "a variable that is often indexed": """
        local t = assert({a = 1, b = 2, c = 3})
        function f() return t.a + t.b + t.c end function g() return type(t), t.a end
        set(g, 't', {a = 5, b = 5, c = 5}) show(f(), g())""",
    "self in a closure": """
        local o = {a = 1}
        function o:make() return function() return self.a + self.a, rawlen(self) end end
        local f = o:make() set(f, 'self', {a = 4, 1}) show(f())""",
    "two closures of one iteration": """
        local fs = {}
        for i = 1, 2 do
          local v = tostring(i)
          fs[i] = {function() return v .. '' end, function() return v .. '!' end}
        end
        set(fs[1][1], 'v', 'x') show(fs[1][2](), fs[2][2]())
        show(id(fs[1][1], 'v') == id(fs[1][2], 'v'), id(fs[1][1], 'v') ==
        id(fs[2][1], 'v'))""",
    "closures of an inner loop": """
        local fs = {}
        for i = 1, 2 do for j = 1, 2 do fs[#fs + 1] = function()
        return i * 10 + j end end end
        set(fs[1], 'i', 7) show(fs[1](), fs[2](), fs[3]())""",
    "a folded constant": """
        local k <const> = 1 local v = 2 function f() return k + v end
        show(debug.getupvalue(f, 1))""",
    "calling a local function": """
        local function even(n, strict) return strict and n % 2 == 0 end
        function f() return even(4, true) and 1 end
        local seen = get(f, 'even')
        show(seen(3, true, 'more'), seen(8, true), seen(8, false))
        show(seen == get(f, 'even'))
        show(debug.getinfo(seen, 'S').what, reload(seen)(6, true))""",
    "a mock, and the original again": """
        local function cost(n, cheap) return cheap and n or n * 2 end
        function f() return cost(3, true) + 1 end
        local original, mock = get(f, 'cost'), function(n, cheap)
        show(n, cheap) return 9 end
        set(f, 'cost', mock) show(f(), get(f, 'cost') == mock)
        set(f, 'cost', original) show(f())""",
    "a mock whose result is unused": """
        local function log(text) show(text) end
        function f() log('a') end
        set(f, 'log', function(text) show('mock', text) return 1, 2 end) f()""",
    "the running function": """
        local function me(n) return caller(), n end
        local found, n = me(1) show(select(2, found(n)), found == found(1))
        local fs = {}
        for i = 1, 4 do fs[i] = function() return (caller()) end end
        for i = 1, 4 do local k = 0 fs[i + 4] = function() k = k * 1
        return (caller()) end end
        for _, f in ipairs(fs) do show(f() == f) end""",
    "an environment": """
        name = 'global'
        function f() return name, function() return name end end
        function g() return name end
        local _, earlier = f()
        local result, later = set_environment(f, {name = 'own'})()
        show(result, g(), earlier(), later(), get(f, '_ENV').name)
        show(set_environment(f, {name = 'again'})(), later())""",
    "a chunk's own environment": """
        local show = show set_environment(1, {name = 'own'}) show(name, print)""",
    "a tail call through a joined function": """
        function f(n) if n == 0 then return 'end' end return f(n - 1) end
        show(set_environment(f, {f = f})(100000))""",
    "a clone": """
        local n, t = 5, {} function f() t[#t + 1] = n return #t * n end
        local clone = reload(f)
        join(clone, 'n', f, 'n') join(clone, 't', f, 't')
        show(clone(), f()) set(clone, 'n', 6) show(clone(), f(),
        id(f, 'n') == id(clone, 'n'))""",
    "two counters": """
        function counter() local n = 0 return function() n = n + 1 return n end end
        local a, b = counter(), counter()
        a() join(b, 'n', a, 'n') show(b(), a(), b())""",
}
REFUSED = {
    "local n = 2 function f() return n + n end set(f, 'n', '5')": "this string",
    "local n = 2 function f() return n * n end set(f, 'n', 1 << 40)": "from 1 to",
    "for i = 1, 2 do function f() return -i end"
    " set(f, 'i', 5) show(i) end": "constant",
    "local function g(n) if n > 0 then return g(n - 1) end end function f() g(3) end"
    " set(f, 'g', print)": "as a constant",
    "local function g(n) return n * 2 end function f() return g(2) end"
    " get(f, 'g')('2')": "argument #1 of a local function",
    "local function g() return 1, 2 end function f() return (g()) end"
    " get(f, 'g')()": "only its first result",
    "local function g() return 1 end function f() return g() + 1 end"
    " set(f, 'g', function() return 'a' end) f()": "result #1 of 'g'",
    "local n = 2 function f() return n + n end reload(f)()": "before it is set",
    "function f() set_environment(1, {}) return x end f()": "declare a local _ENV",
    "function f() coroutine.yield() return x end coroutine_ = coroutine.wrap(f)"
    " coroutine_() set_environment(f, {})": "a running function",
    "function make() local n, s = 1, 'a' return function() return -n end,"
    " function() s = s .. 'a' end end"
    " local f, g = make() join(f, 'n', g, 's')": "unlike 's'",
}


def shown_by(lua, run):
    lua.execute(TOOLS)
    lua.execute("""
        shown = ''
        function show(...)
          for i = 1, select('#', ...) do
            shown = shown .. tostring((select(i, ...))) .. ' '
          end
        end""")
    lua.execute(run)
    return lua.eval("shown")


def ours(source, form, folder):
    if form != "run":
        text = intopy.transpile(
            source, name="case.lua", library=True, optimise=form == "optimised"
        )
        (folder / "case.py").write_text(text, encoding="utf-8")
        source = f"dofile([[{folder / 'case.lua'}]])"
    return shown_by(LuaRuntime(full_library=True), source)


every_form = pytest.mark.parametrize("form", ["run", "file", "optimised"])


@every_form
@pytest.mark.parametrize("case", HONOURED)
def test_a_change_is_honoured(case, form, tmp_path):
    expected = shown_by(RealLua(), HONOURED[case])
    assert expected and ours(HONOURED[case], form, tmp_path) == expected


@every_form
@pytest.mark.parametrize("source", REFUSED, ids=REFUSED.values())
def test_a_change_is_refused(source, form, tmp_path):
    with pytest.raises(LuaError, match=REFUSED[source]):
        ours(source, form, tmp_path)


@pytest.mark.parametrize("optimise", [False, True])
@pytest.mark.parametrize(
    "word",
    ["upvalue", "setfenv", "upvaluejoin", "%p", "getlocal", "collectgarbage", "<<"],
)
def test_no_word_changes_the_code(word, optimise):
    def code(text):
        source = f"""
            local fs, word = {{}}, {text!r}
            for _, v in ipairs(...) do
              do local t = {{v}} fs[#fs + 1] = function() return t, v + v * 2 end end
              for _ in ipairs(v) do x.y = v .. "a" .. word end
            end"""
        output = intopy.transpile(source, library=True, optimise=optimise)
        return output.partition("# intopy-map")[0].replace(f'"{text}"', '""')

    assert code(word) == code("z" * len(word))
