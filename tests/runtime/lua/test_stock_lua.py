"""What the `lua5.4` command does, where lupa's build of Lua differs or is no guide."""

import subprocess

import pytest
from differential.comparing import our_log

HARNESS = (
    "arg = {} assert(load(io.read('a'), '@p.lua'))() print(table.concat(arg, '\\n'))"
)
PRELUDE = (
    "local function log(...) local row = table.pack(...)"
    " for i = 1, row.n do row[i] = tostring(row[i]) end"
    " arg[#arg + 1] = table.concat(row, ' ') end "
)
CASES = {
    "<= through __lt": """
        local V = {__lt = function(a, b) log('lt', a.x, b.x) return a.x < b.x end}
        local function new(x) return setmetatable({x = x}, V) end
        for i = 1, 200 do
          local a, b = new(i % 3), new(1)
          log(a <= b, a >= b, not (a <= b) and a.x, {x = 2} <= b)
        end
        V.__le = function() return 'own' end
        log(new(2) <= new(1))
        V.__le, V.__lt = nil, nil
        log(pcall(function() return new(1) <= 2 end))
        V.__lt = function(a, b) return coroutine.yield(type(a), type(b)) end
        local step = coroutine.wrap(function() return new(1) <= 2 end)
        log(step()) log(step(false))
        V.__lt = function() log(debug.getinfo(1, 'n').name) end
        log(new(1) <= new(2))""",
    "a square by math.pow": """
        for x = 94916101, 94916151, 2 do log(math.pow(x, 2) - x ^ 2) end""",
    "deprecated mathematics": """
        local values = {0, -0.0, 1, -1, 2, -3, 0.5, -2.5, 710, -711, 1e308, 5e-324,
                        1 << 32, (1 << 32) + 3, 1 / 0, -1 / 0, 0 / 0, '8', 'x', {}}
        for name in ('cosh sinh tanh pow frexp ldexp log10 atan2'):gmatch('%S+') do
          local function try(...)
            local ok, a, b = pcall(function(...) return math[name](...) end, ...)
            if a ~= a then a = 'nan' elseif ok then a = ('%a'):format(a) end
            log(name, ok, a, b)
          end
          try()
          for _, x in ipairs(values) do for _, y in ipairs(values) do try(x, y) end end
        end""",
    "the result of __concat is named after its left operand": """
        local p = {s = 'a', c = setmetatable({}, {__concat = function() end})}
        local function try(f) log(pcall(f, 'x')) end
        try(function(s) return s .. (p.s .. p.c) end)
        try(function(s) return s .. (true and p.s .. p.c) end)
        try(function(s) return s .. (s and p.s .. p.c) end)
        try(function(s) for i = 1, 2 do s = s .. ((p.c .. p.s)) end end)
        try(function(s) return (p.c .. p.s) .. s end)""",
    "load stops at a bad piece": """
        local function try(pieces, mode)
          local count = 0
          local f, message = load(function()
            count = count + 1
            local piece = pieces[math.min(count, #pieces)]
            if piece == true then error('read too far') end
            return piece or nil
          end, '=r', mode)
          log(count < 100 and count, f and f(), message and message:match('.[^\\n]*'))
        end
        try{'x = = 1 '} try{'return 1'} try{'x = 1 ', 'end ', true} try{'x = ', true}
        try{'local a '} try{'local c <const> = 1 ', 'c = 2 '} try{'x = "a\\n'}
        try{'return 1', 'e', '2', ' .', '. "a', 'b" --[', '[ = ]', ']', false}
        try{'do goto ', 'out end ', '::out:: ', 'return 2', false}
        try({'x = 1 '}, 'b') try{'\\27Nua'} try{'('}""",
}


def stock_log(source):
    command = ["lua5.4", "-e", HARNESS]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize("form", ["plain", "run"])
@pytest.mark.parametrize("name", CASES)
def test_a_case_agrees(name, form, tmp_path):
    source = PRELUDE + CASES[name]
    ours = "\n".join(our_log(source, "library", form, tmp_path))
    assert ours.splitlines() == stock_log(source)


def test_load_stops_soon_after_a_late_bad_piece(tmp_path):
    source = """
        local count = 0
        local _, message = load(function()
          count = count + 1
          return count <= 5000 and 'x = 1\\n' or ') '
        end, '=r')
        arg[1], arg[2] = message, tostring(count < 25000)"""
    assert our_log(source, "library", "run", tmp_path) == [
        "r:5001: unexpected symbol near ')'",
        "true",
    ]


WALKS = """
    local function show(t)
      local by_pairs, by_next = {}, {}
      for k in pairs(t) do by_pairs[#by_pairs + 1] = type(k) == 'table' and 'T' or k end
      local k = next(t)
      while k do
        by_next[#by_next + 1] = type(k) == 'table' and 'T' or k
        k = next(t, k)
      end
      assert(table.concat(by_pairs, ' ') == table.concat(by_next, ' '))
      arg[#arg + 1] = table.concat(by_pairs, ' ')
    end
"""


@pytest.mark.parametrize("form", ["plain", "run"])
@pytest.mark.parametrize(
    ("source", "order"),
    [
        ("show{[0] = 1, [1] = 1, [2] = 1}", "0 1 2"),
        ("show{[3] = 1, x = 1, [2.0] = 1, [{}] = 1, [1] = 1, [3] = 2}", "3 x 2 T 1"),
        ("show{[-1] = 1, [0] = nil, [1] = 1}", "-1 1"),
        ("show{x = 1, 'a', [0] = 1, [2] = 1}", "1 x 0 2"),
        ("local t = {[0] = 1, [1] = 1} t.y, t[2] = 1, 1 show(t)", "0 1 2 y"),
        ("local t = {[0] = 1, [1] = 1, y = 1} t[1] = nil show(t)", "0 y"),
        (
            "local t, seen = {z = 1, [2] = 1, [1] = 1}, {} t[3], t.y = 1, 1"
            " for k in pairs(t) do t[k], seen[#seen + 1] = nil, k end"
            " arg[1] = table.concat(seen, ' ') .. ' ' .. tostring(next(t))",
            "z 2 1 3 y nil",
        ),
        (
            "local function copy(t) local c = {}"
            " for k, v in pairs(t) do c[k] = v end return c end"
            " show(copy{b = 1, [1] = 1, a = 1})",
            "1 b a",
        ),
    ],
)
def test_pairs_visits_named_keys_as_written(source, order, form, tmp_path):
    assert our_log(WALKS + source, "library", form, tmp_path) == [order]
