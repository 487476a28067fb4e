"""Readable output's short forms give Lua's result for unusual operands too."""

import pytest
from comparing import our_log, real_log

PROLOGUE = """local log, pcall, tostring, pairs = arg, pcall, tostring, pairs
local function note(...)
  for at = 1, select("#", ...) do log[#log + 1] = tostring((select(at, ...))) end
end
local function count(t) local n = 0 for _ in pairs(t) do n = n + 1 end return n end
"""
NIL_ARITHMETIC = """local void = {}
for _, event in ipairs{"add", "sub", "mul", "div", "mod", "idiv", "unm", "shl"} do
  void["__" .. event] = function() end
end
void = setmetatable({}, void)
"""
HOLDERS = {
    "plain": "{x = 1, y = 2}",
    "inheriting": "setmetatable({x = 1, y = 2}, {__index = {x = 'inherited'}})",
    "intercepting": """setmetatable({y = 2}, {
        __newindex = function(_, key, value) note("store", key, value) end})""",
    "metatable": "getmetatable(setmetatable({}, {x = 1, y = 2}))",
    "nil": "nil",
    "string": "'text'",
}


def agree(text, tmp_path, *forms, role="library"):
    text = PROLOGUE + text
    assert our_log(text, role, "plain file", tmp_path) == real_log(text)
    output = (tmp_path / "p.py").read_text()
    assert [form for form in forms if form not in output] == []


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_arithmetic_may_store_nil_in_a_field(holder, tmp_path):
    text = f"""{NIL_ARITHMETIC}
        function change(t, v)
          t.x = v + 1      note(t.x, t.y)
          t.x = 5          note(t.x)
          t.x = -v         note(t.x)
          t.x = "1" * v    note(t.x)
          t.y = 1 << v     note(t.y)
        end
        for _ = 1, 20 do
          local t = {holder}
          note(pcall(change, t, void))
          note(pcall(count, t or {{}}), type(t) == "table" and count(t))
        end"""
    agree(text, tmp_path, "t.x = add(v, 1)", "t.x = negate(v)")


def test_nil_reaches_every_kind_of_variable(tmp_path):
    text = f"""{NIL_ARITHMETIC}
        local outer = {{x = 1}}
        total = 1
        total = void + 1
        outer.x = void - 1
        note(total, rawget(_G, "total"), count(outer))
        local function enclosing()
          local inner = {{x = 1}}
          ;(function() inner.x = void / 2 end)()
          return count(inner)
        end
        note(enclosing())
        for i = 1, 2 do
          local fresh = i
          outer[i] = function() fresh = void % fresh return fresh end
        end
        note(outer[1](), outer[2]())"""
    agree(text, tmp_path, "_ENV.total = add(", "outer.x = sub", "inner.x = divide(")


METATABLES = {
    "ordinary": "{__index = {y = 'inherited', z = 3}}",
    "intercepting": "{__newindex = note, __len = function() return 7 end}",
    "with __len": "{__len = function() return 7 end}",
    "weak": "{__mode = 'k'}",
    "empty": "{}",
    "nil": "nil",
    "wrong": "5",
}


@pytest.mark.parametrize("role", ["library", "main"])
@pytest.mark.parametrize("metatable", METATABLES.values(), ids=METATABLES)
def test_an_instance_is_as_setmetatable_leaves_it(metatable, role, tmp_path):
    text = f"""
        local function make(mt, x, y) return setmetatable({{x = x, y = y}}, mt) end
        local mt = {metatable}
        for i = 1, 20 do
          local ok, t = pcall(make, mt, i, i % 2 == 0 and i or nil)
          if ok then note(t.x, t.y, t.z, #t, count(t), getmetatable(t) == mt)
          else note(t) end
        end"""
    agree(text, tmp_path, 'instance("x", "y")', role=role)


def test_an_instance_calls_whatever_replaces_setmetatable(tmp_path):
    text = """local mt = {}
        local function make(n) return setmetatable({n = n}, mt) end
        for i = 1, 20 do make(i) end
        function setmetatable(t, given)
          if t.n > 0 then return make(t.n - 1) end
          return getmetatable(t), given == mt
        end
        note(make(300000))
        function setmetatable() error("blame", 2) end
        note(pcall(function() local t = setmetatable({}, mt) return t end))
        setmetatable = nil
        note(pcall(make, 1))"""
    agree(text, tmp_path, "new_instance(_ENV.setmetatable, n=n, metatable=mt)")


@pytest.mark.parametrize("parent", ["{y = 2}", "note", "'text'", "nil"])
def test_each_subclass_seems_to_have_its_own_metatable(parent, tmp_path):
    text = f"""local parent = {parent}
        local function make(t) return setmetatable(t, {{__index = parent}}) end
        local objects = {{}}
        for i = 1, 20 do objects[i] = make({{x = i}}) end
        local changed = getmetatable(objects[20])
        note(changed == getmetatable(objects[19]), changed == getmetatable(objects[20]))
        note(changed.__index == parent, count(changed))
        changed.__index = {{y = "own"}}
        for i = 17, 20 do note(objects[i].x, objects[i].y) end
        note(pcall(make, 5))
        note(pcall(make, setmetatable({{}}, {{__metatable = 1}})))
        function setmetatable(n, given)
          given.seen = (given.seen or 0) + 1
          if n > 0 then return make(n - 1) end
          return given.seen, given.__index == parent
        end
        note(make(300000))
        setmetatable = nil
        note(pcall(make, {{}}))"""
    agree(text, tmp_path, "inherit(_ENV.setmetatable, t, parent=parent)")


def test_a_record_takes_any_names(tmp_path):
    text = """local self_record, record = 1, 2
        for i = 1, 2 do
          local a = {self = i, construct = nil, isinstance = false, __index = 4}
          local b = {self = i, construct = 2}
          local c = {_ = i, metatable = i}
          local d = setmetatable({metatable = i}, a)
          note(a.self, a.isinstance, count(a), b.construct, c._, d.metatable)
          note(self_record, record)
        end"""
    agree(text, tmp_path, 'record("self", "construct")')


OPERATORS = ["+", "-", "*", "/", "//", "%", "<<", ">>", "<", "<=", ">", ">=", ".."]
OPERANDS = """{0, -1, 2.5, -0.0, 0/0, 1/0, (1 << 30) - 1, 1 << 32,
    math.maxinteger, math.mininteger, -2.0^64, 63, 64, "2", "x", "%d", true, print, {},
    setmetatable({}, {
      __add = rawequal, __sub = rawequal, __mul = rawequal, __mod = rawequal,
      __lt = rawequal, __le = rawequal})}"""


@pytest.mark.parametrize("operator", OPERATORS)
def test_pythons_operator_never_shows(operator, tmp_path):
    text = f"""local function apply(a, b) return a {operator} b end
        local operands = {OPERANDS}
        for _, a in ipairs(operands) do for _, b in ipairs(operands) do
          local ok, result = pcall(apply, a, b)
          note(ok, (tostring(result):gsub("%-?nan", "nan")))
        end end
        return apply"""
    agree(text, tmp_path)


def test_a_product_and_a_sum_are_still_two_operations(tmp_path):
    text = f"""local function apply(a, b, c) return a * b + c end
        local operands = {OPERANDS}
        for _, a in ipairs(operands) do for _, b in ipairs(operands) do
          for _, c in ipairs(operands) do
            note((tostring(select(2, pcall(apply, a, b, c))):gsub("%-?nan", "nan")))
          end
        end end
        return apply"""
    agree(text, tmp_path)


METAMETHOD_RESULTS = ["nil", "7", "spy", "{}", "spy, 1"]


@pytest.mark.parametrize("total", METAMETHOD_RESULTS)
@pytest.mark.parametrize("product", METAMETHOD_RESULTS)
def test_a_product_and_a_sum_run_metamethods_in_order(product, total, tmp_path):
    text = f"""local spy, events = {{}}, {{}}
        local function tell() note(debug.getinfo(2, "n").name) end
        function events.__mul() tell() return {product} end
        function events.__add(a, b) tell() note(type(a), type(b)) return {total} end
        setmetatable(spy, events)
        function change(t, a, c)
          note(t.x, t.y)
          t.x = a * 2 + c
          note(t.x)
        end
        local function apart(a, c)
          return a * 2
            + c
        end
        local function late(a, c)
          events.__mul = function() c = 100 return 1 end
          return a * 2 + c, a * 2 + events.absent
        end
        for _, c in ipairs{{1, spy, true}} do
          local t = {{x = 1, y = 2}}
          note(pcall(change, t, spy, c))
          t.y = 3
          note(count(t), t.x, t.y, pcall(apart, spy, c))
        end
        note(pcall(late, spy, 1))
        events.__mul = 5
        note(pcall(change, {{}}, spy, 1))"""
    agree(text, tmp_path, "t.x = add(multiply(a, 2), c)")


def test_one_of_the_varargs_is_read_in_place(tmp_path):
    text = """local function show(...)
          for at = 1, 4 do note((select(at, ...)), select(at, ...)) end
          for at = -1, 0 do note((select(at, ...))) end
        end
        note(pcall(show, 1, nil, false))
        note(pcall(show))"""
    agree(text, tmp_path, "nth(at, args)", role="main")


CALLABLES = {
    "function": "function(...) return select('#', ...), 0 end",
    "table": "setmetatable({}, {__call = function(...) return select('#', ...) end})",
    "number with __call": "5 debug.setmetatable(0, {__call = note})",
    "number": "5",
    "nil": "nil",
}


@pytest.mark.parametrize("function", CALLABLES.values(), ids=CALLABLES)
def test_a_call_gets_each_count_of_arguments(function, tmp_path):
    calls = (
        f"note(pcall(function() return ({callee}({', '.join(['nil'] * count)})) end))"
        for count in range(8)
        for callee in ("o:m", "o.m")
    )
    text = f"""o = {{}} o.m = {function}
        {" ".join(calls)}"""
    agree(text, tmp_path, 'invoke(_ENV.o, "m", None, None, None, None, None)')


@pytest.mark.parametrize("name", ["size_", "__class__", "__init__", "lambda", "items"])
def test_a_method_is_never_one_of_pythons(name, tmp_path):
    text = f"""local function try(o) return (o:{name}()) end
        local class = {{{name} = function() return "found" end}}
        class.__index = class
        for _ = 1, 20 do
          note(pcall(try, {{}})) note(pcall(try, setmetatable({{}}, class)))
        end"""
    agree(text, tmp_path)


@pytest.mark.parametrize("receiver", ["{m = note, x = 1}", "{}", "'text'", "nil", "5"])
def test_a_method_of_self_is_found_before_its_arguments(receiver, tmp_path):
    text = f"""o = {{}}
        function o:run()
          self:m(note("argument"), self.x)
          local text = self:upper()
          return self:len(text)
        end
        note(pcall(o.run, {receiver}))
        string.m = note
        note(pcall(o.run, {receiver}))"""
    agree(text, tmp_path, "callee(this.m)(self,", "tail_function(this.len)(self,")


CHANGES_IN_A_LOOP = {
    "none": "",
    "append": "if #t < 6 then t[#t + 1] = 'more' end",
    "shrink": "t[#t] = nil",
    "hole": "t[3] = nil",
    "queue": "t[1] = nil",
    "replace": "table.move({7, 8, 9, 10, 11}, 1, 5, 1, t)",
    "inherit": "setmetatable(t, {__index = {[5] = 'inherited'}})",
    "inherit in a hole": "t[3] = nil setmetatable(t, {__index = {[3] = 'filled'}})",
    "error level": "setmetatable(t, {__index = function() error('blame', 3) end})",
    "become a metatable": "setmetatable({}, t)",
    "other iterator": "ipairs = function() return next, {'own'} end",
}


@pytest.mark.parametrize("change", CHANGES_IN_A_LOOP.values(), ids=CHANGES_IN_A_LOOP)
def test_a_loop_without_an_index_sees_every_change(change, tmp_path):
    text = f"""local function walk(t)
          for _, v in ipairs(t) do note(v) {change} end
        end
        local t = {{1, 2, 3, 4}}
        note(pcall(walk, t)) note(pcall(walk, t)) note(pcall(walk, {{}}))
        note(pcall(walk, "text")) note(pcall(walk, nil))"""
    agree(text, tmp_path, "for v in each_value(_ENV.ipairs, t)")


PARENTS = {
    "no items": "{name = 1}",
    "next item": "{[3] = 'third', [5] = 'fifth'}",
    "array": "{1, 2, 3, 4}",
    "grandparent": "setmetatable({}, {__index = {[3] = 'third'}})",
    "function": "function(_, at) note('asked', at) return at < 4 and at or nil end",
    "error level": "function() error('blame', 3) end",
}


@pytest.mark.parametrize("key", ["_", "at"])
@pytest.mark.parametrize("parent", PARENTS.values(), ids=PARENTS)
def test_a_loop_over_an_object_goes_on_to_what_it_inherits(parent, key, tmp_path):
    text = f"""local function walk(t) for {key}, v in ipairs(t) do note(v) end end
        local class = {{__index = {parent}}}
        for _ = 1, 10 do
          note(pcall(walk, setmetatable({{1, 2}}, class)))
          note(pcall(walk, setmetatable({{1, nil, 3}}, class)))
          note(pcall(walk, setmetatable({{}}, class)))
        end"""
    agree(text, tmp_path)


def test_a_loop_over_varargs_stops_at_nil_and_sees_another_ipairs(tmp_path):
    text = """local function walk(...) for _, v in ipairs{...} do note(v) end end
        local equal = setmetatable({}, {__eq = note})
        walk() walk(1, false, equal, equal) walk(1, nil, 3) walk(nil, 2)
        function ipairs(t) note(#t) return next, {"own"} end
        walk(1, 2)
        ipairs = nil
        note(pcall(walk, 1))"""
    agree(text, tmp_path, "for v in each_argument(_ENV.ipairs, args)")


@pytest.mark.parametrize("parent", PARENTS.values(), ids=PARENTS)
def test_a_method_is_found_on_a_class_and_behind_a_function(parent, tmp_path):
    text = f"""local function try(o) return (o:name()) end
        local class = {{__index = {parent.replace("at < 4 and at or nil", "type")}}}
        local middle = setmetatable({{}}, class)
        middle.__index = middle
        for _ = 1, 10 do
          note(pcall(try, class)) note(pcall(try, middle))
          note(pcall(try, setmetatable({{}}, middle)))
        end"""
    agree(text, tmp_path, 'invoke(o, "name")')


def test_a_local_function_may_assign_its_own_variable(tmp_path):
    text = """local function once() once = nil return "ran" end
        note(once(), once)"""
    agree(text, tmp_path, "once: Value = ")
