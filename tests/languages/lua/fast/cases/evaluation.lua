-- Order of evaluation, views of variables, keys, loops and error positions.

case("ipairs hole at end", function()
  local t = { 1, 2, 3, 4 }
  local n = 0
  for i, v in ipairs(t) do
    n = n + 1
    if i == 2 then t[3] = nil end
  end
  return n
end)

case("ipairs gains meta", function()
  local t = { 1, 2, nil, 4 }
  local o = {}
  for i, v in ipairs(t) do
    o[#o + 1] = v
    if i == 1 then
      setmetatable(t, {
        __index = function(_, k)
          if k < 7 then return k * 10 end
        end,
      })
    end
  end
  return table.concat(o, " ")
end)

case("stale view", function()
  local function f(a, b)
    local x = a.v
    a = b
    local y = a.v
    for i = 1, 2 do
      y = y + a.v
      a = { v = 10 }
    end
    repeat
      y = y + a.v
      a = { v = 100 }
    until y > 200
    a, b = { v = 7 }, a
    return x, y, a.v, b.v
  end
  return f({ v = 1 }, { v = 2 })
end)

case("view goto", function()
  local function f(a)
    local n, s = 0, a.v
    ::top::
    s = s + a.v
    n = n + 1
    if n < 3 then
      a = { v = n * 10 }
      goto top
    end
    return s
  end
  return f({ v = 1 })
end)

case("view tail", function()
  local function f(a, n)
    if n == 0 then return a.v end
    a.w = a.v
    return f({ v = a.v + 1 }, n - 1)
  end
  return f({ v = 1 }, 3)
end)

case("view string", function()
  local function f(s)
    local a = s.len
    s = s .. "x"
    return a, s:len(), s.rep(s, 2)
  end
  return f("ab")
end)

case("view concat", function()
  local function f(s)
    s.a = 1
    s = s .. "x"
    s.a = 2
    return s.a
  end
  return f(setmetatable({}, { __concat = function() return {} end }))
end)

case("view concat2", function()
  local function f(s)
    local o = s
    s.a = 1
    s = s .. "x"
    s.a = 2
    return o.a
  end
  return f(setmetatable({}, { __concat = function() return {} end }))
end)

case("order", function()
  local log = {}
  local function v(n, x)
    log[#log + 1] = n
    return x
  end
  local m = setmetatable({}, {
    __mul = function()
      log[#log + 1] = "mul"
      return 1.0
    end,
    __add = function()
      log[#log + 1] = "add"
      return 1.0
    end,
    __div = function()
      log[#log + 1] = "div"
      return 1.0
    end,
  })
  local function f(a, b) return a * 0.5 + v("v", b) / 2 + (b / 3) * v("w", 2) end
  f(m, m)
  return table.concat(log, " ")
end)

case("order field", function()
  local t = { x = 1.0 }
  local m = setmetatable({}, {
    __mul = function()
      t.x = 50.0
      return 1.0
    end,
  })
  local function f(a, t) return a * 0.5 + t.x end
  return f(m, t)
end)

case("order upvalue", function()
  local u = 1.0
  local m = setmetatable({}, {
    __mul = function()
      u = 50.0
      return 1.0
    end,
  })
  local function f(a) return a * 0.5 + u end
  return f(m)
end)

case("order error", function()
  local function f(a, b) return a * 0.5 + b.x end
  return pcall(f, nil, nil)
end)

case("lt once", function()
  local n = 0
  local m = setmetatable({}, {
    __lt = function(a, b)
      n = n + 1
      return type(a) == "number"
    end,
    __le = function(a, b)
      n = n + 1
      return type(a) == "table"
    end,
  })
  local function f(a, b) return a < b, a > b, a <= b, a >= b end
  return n, f(1, m), f(m, 1), n
end)

case("lt level", function()
  local m = setmetatable(
    {},
    {
      __lt = function() error("boom", 2) end,
      __add = function() error("bang", 2) end,
      __index = function() error("idx", 2) end,
      __newindex = function() error("new", 2) end,
      __call = function() error("call", 2) end,
      __eq = function() error("eq", 2) end,
    }
  )
  local r = {}
  for _, f in ipairs({
    function(a) return 1 < a end,
    function(a) return a + 1 end,
    function(a) return a.x end,
    function(a) a.x = 1 end,
    function(a) a() end,
    function(a) return a == {} end,
  }) do
    for i = 1, 200 do
      r[_] = select(2, pcall(f, m))
    end
  end
  return table.concat(r, "|")
end)

case("insert", function()
  local function f(t, v) table.insert(t, v) end
  local log = {}
  local p = setmetatable(
    { 1 },
    { __newindex = function(t, k, v) log[#log + 1] = k end }
  )
  for i = 1, 200 do
    f(p, 1)
  end
  local t = { 1, [3] = 3 }
  f(t, 2)
  f(t, nil)
  return #log, #t, pcall(f, "s", 1)
end)

case("float keys", function()
  local function get(t, k) return t[k] end
  local function put(t, k, v) t[k] = v end
  local t = {}
  put(t, 1.0, "a")
  put(t, 2 ^ 53, "b")
  put(t, 2 ^ 63, "c")
  put(t, -0.0, "z")
  put(t, math.mininteger, "m")
  local o = {}
  for k in pairs(t) do
    o[#o + 1] = tostring(k)
  end
  table.sort(o)
  return get(t, 1),
    get(t, 1.0),
    get(t, 1<<53),
    get(t, math.maxinteger),
    get(t, 0),
    get(t, -2 ^ 63),
    get(t, 0 / 0),
    get(t, nil),
    table.concat(o, " "),
    select(2, pcall(put, t, 0 / 0, 1)),
    select(2, pcall(put, t, nil, 1))
end)

case("slot names", function()
  local function f(t)
    t.size_ = 5
    t.meta_ = 1
    t.__class__ = 2
    t.__dict__ = 3
    t.mro = 4
    t.__slots__ = 1
    return t.size_, t.meta_, t.__class__, t.__dict__, t.mro, #t, t.hash_, t.__doc__
  end
  local P = { size_ = 1, mro = 3, __init__ = 4 }
  P.__index = P
  local o = heat(P)[12]
  return o.size_, o.mro, o.__init__, f(o)
end)

case("dynamic slot names", function()
  local t = {}
  for _, k in ipairs({
    "array_",
    "size_",
    "meta_",
    "hash_",
    "watch_",
    "cursor_",
    "__class__",
    "__getitem__",
  }) do
    t[k] = k
  end
  t[1] = 1
  local n = 0
  for k, v in pairs(t) do
    n = n + 1
  end
  return n, #t, t.size_, t.array_
end)

case("next during field clear", function()
  local function mk() return { a = 1, b = 2, c = 3 } end
  local t = mk()
  local n = 0
  for k in next, t do
    t.a = nil
    t.b = nil
    t.c = nil
    n = n + 1
  end
  local u = mk()
  local k = next(u)
  u[k] = nil
  return n, next(u, k) ~= nil
end)

case("loop var assign", function()
  local s = 0
  for i, v in ipairs({ { x = 1 }, { x = 2 } }) do
    s = s + v.x
    v = { x = 10 }
    i = 7
    s = s + v.x
  end
  for i = 1, 3 do
    i = i * 2
    s = s + i
  end
  return s
end)

case("call nil args", function()
  local function f(g, ...)
    local r = g(...)
    return r
  end
  return select(2, pcall(f, nil, 1)),
    select(2, pcall(f, "s")),
    select(2, pcall(f, io.stdout))
end)

case("append own length", function()
  local function f(t)
    t[#t + 1] = (function()
      t[#t + 1] = "in"
      return "out"
    end)()
    return table.concat(t, " ")
  end
  return f({ 1 })
end)

case("wrap", function()
  local r = {}
  for i = 1, 2 do
    local a, b = math.maxinteger - i, i + 4
    local c = -(a * b) + 1
    local d = -(a * b) - 1
    local e = ~(a * b) + 1
    local f = ~(-a * b) - 1
    local g = -(a + a) + 1
    local h = -(-a - a) - 1
    r[i] = table.concat(
      { c, d, e, f, g, h, (a * b) // 1 + 1, -a + -5, -a - -5, a - -5, -a + -5 },
      " "
    )
  end
  return table.concat(r, "|")
end)

case("for clobber", function()
  local function f(t)
    local s = 0
    for k, v in next, t do
      k = nil
      s = s + v
    end
    for a in string.gmatch("a b", "%a") do
      a = nil
      s = s + 1
    end
    return s
  end
  return f({ 1, 2, 3 })
end)

case("pairs bad", function()
  local function f(t)
    for i, v in pairs(t) do
      return i
    end
    return 0
  end
  return select(2, pcall(f, "abc")), select(2, pcall(f, nil)), select(2, pcall(f, 5))
end)

case("multi line", function() local function f(a, b)
 return a.x
   .y
   + b
   * 2.0
 end return select(2, pcall(f, {})), select(2, pcall(f, {x={}}, 1)), select(2, pcall(f, {x={y=1}}, {})) end)

case("an ipairs key that is assigned and never read", function()
  local total = 0
  for key, item in ipairs({ 1, 2 }) do
    local function reset() key = "x" end
    reset()
    total = total + item
  end
  return total
end)

case("calling a constant of the library", function()
  local _, statement = pcall(function() (math.huge)() end)
  local _, value = pcall(function() local x = math.pi(1) return x end)
  local _, tail = pcall(function() return math.maxinteger() end)
  return statement, value, tail
end)

case("short counts to any limit", function()
  local function count(limit)
    local last, turns = nil, 0
    for i = 1, limit do last, turns = i, turns + 1 end
    return tostring(last) .. "/" .. turns
  end
  return count(0), count(-0.0), count(-1), count(3), count(3.0), count(2.5), count(32),
    count(33), select(2, pcall(count, true)), select(2, pcall(count, {})), pcall(count)
end)

case("a failed formula leaves a shared variable as it was", function()
  local total = 1
  local function add(x) total = total + x end
  local function set(x) total = x * 2 end
  local spy = setmetatable({}, { __mul = function() return total end })
  set(spy)
  pcall(add, {})
  pcall(set, "text")
  return total
end)

case("brackets on the right do not end a chain of ..", function()
  local function join(s, p)
    return s ..
      ((p.s ..
      p.c))
  end
  local vanishing = setmetatable({}, { __concat = function() end })
  return join("a", { s = 1, c = "c" }), select(2, pcall(join, nil, { s = 1, c = 2 })),
    pcall(join, "a", { s = "b", c = vanishing })
end)

case("integer constants beside floats", function()
  local function mix(count)
    local results = {}
    for i = 1, count do
      local x = 2 ^ 53 * i
      results[i] = table.concat({
        x * 2, 3 - x, x / 3, x % 7, x // 2, tostring(x < 9007199254740993),
        tostring(x == 9007199254740992), tostring(x == 9007199254740993),
      }, " ")
    end
    return table.concat(results, "; ")
  end
  return mix(2)
end)

case("the left of `and` or `or` may be what the result can't", function()
  -- A metamethod's result may be anything, and each right side needs statements.
  local box = setmetatable({}, { __index = function(_, key) return key end })
  local function either(key) return box[key] or { box[1], name = box[2] } end
  local function both(key)
    local is_same = box[key] and { box[1], name = box[2] } == key
    return is_same
  end
  return type(either(false)), type(either(0)), both(0), both(false)
end)

case("a goto passes the store that would renew a view", function()
  local function mark(t, other, changes, leaves)
    t.a, t.b = 1, 2
    if changes then
      t = other
      if leaves then goto out end
      t.c = 3
    end
    ::out::
    t.last = true
  end
  local first, second = {}, {}
  pcall(mark, first, second, true, true)
  return first.last, second.last
end)

case("a variable in brackets is read late, however deep it stands", function()
  local count = 1
  local function bump() count = count + 10 return 1 end
  return ((((((((((((((((count)))))))))))))))) + bump()
end)

case("subtracting a zero that Lua folds", function(x)
  return 1 / (x - (1.0 >> 3)), 1 / (x - (2.0 & 1)), 1 / (x - 0.0)
end, -0.0)

case("a folded constant has no name", function()
  local k <const> = (false and true or true) and -4
  return select(2, pcall(function() k.x = k end)), pcall(function(t) return t[4.0 | 1].x end, {})
end)

case("an append over several lines", function(t)
  t[#t
    + 1]
    = 0
end, true)
