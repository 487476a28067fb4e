"""The one number type of Lua 5.1, 5.2 and LuaJIT, compared with lupa's builds."""

from importlib import import_module

import pytest
from differential import generated_arithmetic
from differential.comparing import our_log, real_log
from differential.dialects import DIALECTS

from intopy import lua
from intopy.host.generating import generate
from intopy.languages import registry

VERSIONS = ("5.1", "5.2", "jit")
# C leaves open the sign of a NaN, and which of two bad arguments is checked first.
PRELUDE = generated_arithmetic.PRELUDE + """
local function outcome(ok, ...)
  if ok then log(...) else log((tostring((...)):gsub("#%d to '.-'", ''))) end
end
local function try(f, ...) outcome(pcall(f, ...)) end
local function each(values, f)
  for _, a in ipairs(values) do
    try(f, a)
    for _, b in ipairs(values) do try(f, a, b) end
  end
end
local minus_zero = -tonumber('0')
"""
CASES = {
    "operators": """
        local values = {0, minus_zero, 3, -3, 2.5, '4', ' 0x10 ', '-0', 'x', {}, 1/0,
                        9999999999999, 2^53}
        for _, f in ipairs{
          function(a, b) return a + b end, function(a, b) return a - b end,
          function(a, b) return a * b end, function(a, b) return a / b end,
          function(a, b) return a % b end, function(a, b) return a ^ b end,
          function(a) return -a end, function(a) return a - 0 end,
        } do each(values, f) end
        log(getmetatable('').__add)""",
    "text": """
        for _, x in ipairs{10 / 2, 1e14, 99999999999999, 123456789012345, minus_zero,
                           0x7fffffffffffffff, 0.1, -1 / 0, 2^31, 1e100} do
          log(table.concat({x, x}, x), ('%s %5s'):format(x, x), (''):rep(2) .. x,
              ('a'):gsub('a', x), ('a'):gsub('a', {a = x}), string.len(x))
        end""",
    "formats": """
        for _, x in ipairs{3.9, -3.9, -0.5, '7.5', 2^31, 2^53, 2^63, -2^63, 2^64, -1} do
          for form in ('%d%i%x%X%o'):gmatch('..') do try(string.format, form, x) end
        end
        log(('%c'):format(65.9))""",
    "positions": """
        each({1.9, -1.9, 0.5, '2.5', 1 / 0, -1 / 0}, function(a, b)
          return ('abcd'):sub(a, b)
        end)
        log(('ab'):rep(2.7), select(1.5, 'a', 'b'), ('abc'):byte(2.2))""",
    "tonumber": """
        for _, text in ipairs{'10', '-0', '- 1', '+7', '0x', '0xff', '0x.8p1', '1e',
            '1.5', 'inf', '-Infinity', 'nan', 'nan(a_1)', '1\\0', '0b101', '', ' z ',
            '-ff', '9007199254740993', '0x1ffffffffffffffff', ('f'):rep(20),
            ('9'):rep(400), 11, {}} do
          try(tonumber, text)
          for _, base in ipairs{2, 10, 16, 36, 37} do try(tonumber, text, base) end
        end""",
    "loops": """
        local function run(first, last, step)
          local seen = {}
          for i = first, last, step do
            seen[#seen + 1] = i
            if #seen == 12 then break end
          end
          return (unpack or table.unpack)(seen)
        end
        for _, step in ipairs{1, -1, 0, minus_zero, 0.1, '2', 9999999999999, 0/0, {}} do
          each({1, 2.5, -1, minus_zero, 0.3, '3', 1 / 0, -1 / 0, 0 / 0, 'x'},
               function(first, last) return run(first, last, step) end)
        end""",
    "constant zeros": """
        log(0, -0, 0 * -1)
        local function minus_first(x) return -0, 0, 1 - 1, -(-0), x * 0 end
        local function right_first(x) return 0 / (x * -0 + x), 0 end
        local function only_tested(x) if 0 then return 0 and -0, 0 end end
        log(minus_first(1)) log(right_first(1)) log(only_tested())""",
    "upvalues": """
        local whole, fraction = 1, 0.5
        local function get() return whole, fraction end
        debug.setupvalue(get, 1, 8 / 2)
        debug.setupvalue(get, 2, 3)
        log(get())""",
    "reading": """
        for _, text in ipairs{'-0 1e15 0x10 5.', 'inf NaN -Infinity x', 'in 1', '1e+ 2',
                              ('1'):rep(250), '- 1', '0b11', '1e5x'} do
          local file = io.tmpfile()
          file:write(text, ' ', 4 / 2) file:seek('set')
          log(file:read('*n', '*n', '*n', '*n'))
          file:close()
        end""",
    "keys": """
        for _, key in ipairs{minus_zero, 2.0, 1e14, 2^53, -2^62, 2^63, 0.5} do
          local t = {[key] = 1}
          log(t[key], t[key + 0], next(t), next(t, key))
        end""",
    "math": """
        local values = {0, minus_zero, 8, -8, 2, 10, 0.5, -0.5, -2.5, 1e14, 2^63, 1 / 0,
                        0 / 0, '3'}
        for name in ('abs ceil floor modf fmod max min atan atan2 deg rad log sqrt pow')
            :gmatch('%S+') do
          local f = math[name]
          each(values, function(a, b) return f(a, b or 1) end)
          log((pcall(f, 'x', 1)))
        end
        each(values, function(a, b)
          return math.floor(a), math.ceil(a), math.max(a, b or 0), math.min(a, b or 0)
        end)
        log(type(math.mod), math.type, math.tointeger, math.maxinteger, math.ult)""",
    "random": """
        for _, seed in ipairs{0, 1, 42, -7, 2^31, 1.5} do
          math.randomseed(seed)
          for _ = 1, 20 do log(math.random(), math.random(6), math.random(-5, 1e9)) end
        end
        each({0, 1, 3, -2, 2.5, '4'}, math.random)
        try(math.random, 1, 2, 3)""",
    "bits": """
        local bits, names = bit32 or bit or {}, {}
        for name in pairs(bits) do names[#names + 1] = name end
        table.sort(names)
        for _, name in ipairs(names) do
          log(name)
          each({0, 1, -1, 5, 31, 32, -33, 2.5, 0x12345678, 0xdeadbeef, '7'}, bits[name])
          try(bits[name], 2^32 + 6, 3, 4, 5)
          try(bits[name], 2^53 + 2, 1, 1)
          try(bits[name], {}, 1, 1)
        end""",
}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", CASES)
def test_case(name, version):
    text = PRELUDE + CASES[name] + "\nlog('end')"
    expected = real_log(text, version)
    assert expected[-1] == "end"
    for form in ("plain", "run"):
        assert our_log(text, "main", form, None, version=version) == expected


@pytest.mark.parametrize("seed", range(12))
def test_generated_arithmetic(seed):
    version, role = VERSIONS[seed % 3], ("main", "library")[seed % 2]
    text = generated_arithmetic.program(seed, DIALECTS[version])
    for form in ("plain", "run", "recorded"):
        assert our_log(text, role, form, None, version=version) == real_log(
            text, version
        )


@pytest.mark.parametrize("version", VERSIONS)
def test_the_border_gives_what_lupa_gives(version):
    def observe(runtime):
        table = runtime.eval("{10 / 2, 0.5, 2^62, 2^63, x = 6 / 2, [1e15] = 1}")
        half = runtime.eval("function(n) return n / 2, n .. '' end")
        call = runtime.eval("function(f, n) return f(n / 2) end")
        seen = [table[1], table[2], table[3], table[4], table["x"], table.x]
        seen += [key for key in table if key == 1e15]
        # A wrapper that is called often is rebuilt for the values that it has seen.
        for _ in range(150):
            for number in (4, 3, 2**40, 10**14, 2**60 + 1):
                seen += half(number), call(lambda x: type(x) is int, number)
        return list(map(repr, seen))

    real = import_module(f"lupa.{DIALECTS[version].lupa_module}").LuaRuntime()
    assert observe(lua.LuaRuntime(version=version)) == observe(real)


@pytest.mark.parametrize(
    "body, is_optimised, expected",
    [
        ("for i = 1, 9 do t[i + 1] = i % 4 * 3 end", False, "[i + 1] = i % 4 * 3"),
        ("local s = 0 for i = 1, 9 do s = s + i end t[1] = s", False, "rounded(s + i)"),
        ("for i = -9, 9 do t[i] = i * -3 end", False, "multiply(i, -3)"),
        ("return t * 1103515245 % 65536", True, "t * 1103515245.0"),
        ("return bit.band(t, 255)", True, "t & 255"),
    ],
)
def test_generated_forms(body, is_optimised, expected):
    source = f"function f(t) {body} end".encode()
    assert expected in generate("p.lua", source, "lua:jit", "library", is_optimised)


@pytest.mark.parametrize("version", ["5.1", "5.4"])
def test_check_objects_only_where_lua_fails(version):
    language = registry.load(f"lua:{version}")
    text = b"""local n = 7
        print(n % 0) print(("x"):rep(1.5)) print("inf" + 1)
        for _ = 1, 2, 0 do end"""
    (findings,) = language.check([language.read("p.lua", text)], ())
    assert bool(findings) == (version == "5.4")


def test_runtimes_share_no_wrapper_of_a_library_function():
    first, second = (lua.LuaRuntime(version="jit") for _ in range(2))
    assert first.eval("bit.band") is not second.eval("bit.band")
