-- Classes that copy, or borrow, what tables inherit must not go stale.

case("instance nil field", function()
  local P = { x = "p" }
  local mt = { __index = P }
  local r = {}
  for i = 1, 12 do
    local o = setmetatable({ x = i % 2 == 0 and i or nil }, mt)
    r[i] = o.x
  end
  return table.concat(r, " ")
end)

case("metatable field", function()
  local mt = {}
  heat(mt)
  mt.__metatable = "no"
  local r
  for i = 1, 3 do
    r = setmetatable({ a = 1 }, mt)
  end
  return getmetatable(r)
end)

case("late newindex", function()
  local mt = { __index = {} }
  local l = heat(mt)
  local log = {}
  for i, o in ipairs(l) do
    if i == 6 then
      mt.__newindex = function(t, k, v)
        log[#log + 1] = k
        rawset(t, k, v)
      end
    end
    o.y = 1
    o.x = 2
    o[1] = 3
  end
  return #log
end)

case("late len", function()
  local mt = {}
  local l = {}
  for i = 1, 12 do
    l[i] = setmetatable({ 1, 2, 3 }, mt)
  end
  local s = 0
  for i, o in ipairs(l) do
    if i == 6 then mt.__len = function() return 100 end end
    if i == 9 then mt.__len = nil end
    s = s + #o
    o[#o + 1] = 1
    s = s + rawlen(o)
  end
  return s
end)

case("len then append then drop", function()
  local mt = { __len = function() return 0 end }
  local l = {}
  for i = 1, 12 do
    l[i] = setmetatable({ 1, 2, 3 }, mt)
    rawset(l[i], 4, 4)
  end
  mt.__len = nil
  local s = 0
  for _, o in ipairs(l) do
    s = s + #o
    table.insert(o, 5)
    s = s + #o + o[5]
  end
  return s
end)

case("borrow", function()
  local P = { v = 1 }
  local l, ms = {}, {}
  for i = 1, 20 do
    ms[i] = { __index = P }
    l[i] = setmetatable({}, ms[i])
  end
  ms[15].__index = { v = 2 }
  ms[16].__newindex = function() end
  l[16].v = 9
  ms[17].__index = nil
  ms[18].__len = function() return 5 end
  local second = setmetatable({}, ms[19])
  ms[19].__index = { v = 3 }
  P.v = 4
  local r = {}
  for i = 14, 20 do
    r[#r + 1] = tostring(l[i].v) .. #l[i]
  end
  return table.concat(r, " "), second.v
end)

case("borrow twice", function()
  local P = { v = 1 }
  local r = {}
  for i = 1, 20 do
    local m = { __index = P }
    local o = setmetatable({}, m)
    for j = 1, 9 do
      setmetatable({}, m)
    end
    m.__index = { v = i }
    r[i] = o.v
  end
  return table.concat(r, " ")
end)

case("borrow parent chain", function()
  local G = { v = 1 }
  local P = {}
  local l = {}
  for i = 1, 20 do
    l[i] = setmetatable({}, { __index = P })
  end
  local a = l[20].v
  setmetatable(P, { __index = G })
  local b = l[20].v
  G.v = 2
  local c = l[20].v
  getmetatable(P).__index = function() return 7 end
  local d = l[20].v
  setmetatable(P, nil)
  return a, b, c, d, l[20].v
end)

case("borrow rawset", function()
  local P = { v = 1 }
  local l = {}
  for i = 1, 20 do
    l[i] = setmetatable({}, { __index = P })
  end
  rawset(getmetatable(l[20]), "__index", { v = 5 })
  rawset(P, "v", 6)
  return l[20].v, l[19].v
end)

case("busy field", function()
  local P = {}
  P.__index = P
  local l = heat(P)
  local r = {}
  for i = 1, 12 do
    P.n = i % 3 ~= 0 and i or nil
    r[i] = tostring(l[12].n)
  end
  return table.concat(r, " ")
end)

case("busy grandparent", function()
  local G = {}
  G.__index = G
  local P = setmetatable({}, G)
  P.__index = P
  local l = heat(P)
  local r = {}
  for i = 1, 14 do
    G.n = i
    if i == 7 then
      P.n = "p"
    elseif i == 9 then
      P.n = nil
    end
    r[i] = tostring(l[12].n)
  end
  return table.concat(r, " ")
end)

case("two dependents", function()
  local G = { v = 1 }
  local A, B = { __index = G, z = 1 }, { __index = G, z = 1 }
  local a, b = heat(A)[12], heat(B)[12]
  A.__index = { v = 2 }
  G.v = 3
  local p, q = a.v, b.v
  A.__index = G
  G.v = 4
  return p, q, a.v, b.v
end)

case("false field", function()
  local P = { v = false, w = 0, s = "" }
  P.__index = P
  local o = heat(P)[12]
  return o.v, o.w, o.s
end)

case("callable field", function()
  local P = {
    f = setmetatable({}, { __call = function(s, a) return type(a) end }),
    g = print,
    h = coroutine.wrap(function(x) return type(x) end),
    m = ("a b"):gmatch("%a"),
  }
  P.__index = P
  local o = heat(P)[12]
  return o:f(), o.f(), o.g == print, o:h(), o.m()
end)

case("nil store on class default", function()
  local P = { v = 1 }
  P.__index = P
  local o = heat(P)[12]
  o.v = 2
  o.v = nil
  local a = o.v
  o.v = nil
  local k = "v"
  o[k] = nil
  return a, o.v, rawget(o, "v")
end)

case("same store newindex", function()
  local log = 0
  local o = setmetatable({}, { __newindex = function() log = log + 1 end })
  for i = 1, 200 do
    o.a = nil
    o.b = 1
    o.__index = o
  end
  return log
end)

case("index store nil", function()
  local log = 0
  local function f(o, v) o.__index = v end
  f(setmetatable({}, { __newindex = function() log = log + 1 end }), nil)
  return log
end)

case("index store non table", function()
  local function f(o, v) o.__index = v end
  return pcall(f, 5, {})
end)

case("store equal number", function()
  local mt = {}
  setmetatable({}, mt)
  mt.a = 1
  mt.a = 1.0
  mt.b = 0.0
  mt.b = -0.0
  return mt.a, mt.b
end)

case("holes with meta", function()
  local mt = { __index = function(_, k) return "d" end }
  local r
  for i = 1, 12 do
    r = setmetatable({ 1, nil, 3 }, mt)
  end
  local function g(t, k) return t[k] end
  local a = g(r, 2)
  local q = setmetatable({ 1, 2, 3 }, mt)
  q[2] = nil
  local w = setmetatable({ 1, 2, 3, 4 }, mt)
  table.move({}, 1, 1, 2, w)
  local z = setmetatable({ 1, 2, 3 }, mt)
  table.insert(z, 2, nil)
  return a, g(q, 2), g(w, 2), g(z, 2)
end)

case("array parent", function()
  local P = { 10, 20 }
  local mt = { __index = P, q = 1 }
  local o = heat(mt)[12]
  local function g(t, k) return t[k] end
  local a = g(o, 2)
  P[2] = 5
  P[3] = 6
  table.insert(P, 7)
  return a, g(o, 2), g(o, 3.0), g(o, 4), #P
end)

case("self meta", function()
  local t = {}
  t.__index = t
  setmetatable(t, t)
  heat(t)
  return pcall(function() return t.zzz end)
end)

case("instance becomes parent", function()
  local A = { a = 1 }
  A.__index = A
  local o = heat(A)[12]
  local c = heat({ __index = o, z = 1 })[12]
  o.a = 2
  local p = c.a
  o.a = nil
  A.a = 3
  o.x = 99
  c.x = nil
  return p, c.a, c.x
end)

case("becomes meta mid-function", function()
  local function f(t)
    t.v = 1
    local l = heat({ __index = t, k = 1 })
    t.v = 2
    t["w"] = 3
    local k = "v"
    t[k] = 4
    return l[12].v, l[12].w
  end
  return f({})
end)

case("parent via table lib", function()
  local P = { v = 1 }
  local o = heat({ __index = P, k = 1 })[12]
  for k in pairs(P) do
    P[k] = nil
  end
  return o.v
end)

case("nul key", function()
  local P =
    { ["a\0b"] = 1, [""] = 2, ["\255"] = 3, __ = 4, ___ = 5, __abstractmethods__ = 1 }
  P.__index = P
  local o = heat(P)[12]
  return o["a\0b"], o[""], o.__, o.___
end)

case("late eq", function()
  local a, b = {}, {}
  local mt = {}
  heat(mt)
  setmetatable(a, mt)
  local function f() return a == b, b == a, a ~= b end
  local p = f()
  mt.__eq = function() return 1 end
  return p, f()
end)

case("late call", function()
  local mt = {}
  local o = heat(mt)[12]
  local function f()
    local r = o()
    return r
  end
  local _, e = pcall(f)
  mt.__call = function() return 3 end
  return e, f()
end)

for _, ev in ipairs({ "__len", "__newindex", "__mode" }) do
  case("stale size " .. ev, function()
    local mt = {}
    heat(mt)
    local o = setmetatable({ 1, 2, 3 }, mt)
    mt[ev] = ev == "__mode" and "k" or rawset
    rawset(o, 4, 4)
    mt[ev] = nil
    local n = #o
    o[#o + 1] = 5
    return n, #o, o[4], o[5]
  end)
  case("stale size lib " .. ev, function()
    local mt = {}
    heat(mt)
    local r = {}
    for _, op in ipairs({
      function(o) table.insert(o, 1, 9) end,
      table.remove,
      function(o) table.remove(o, 1) end,
      function(o) table.move({ 7, 8 }, 1, 2, 4, o) end,
      function(o) o[2] = nil end,
    }) do
      local o = setmetatable({ 1, 2, 3 }, mt)
      mt[ev] = ev == "__mode" and "k" or ev == "__len" and rawlen or rawset
      op(o)
      mt[ev] = nil
      r[#r + 1] = #o
    end
    return table.concat(r, " ")
  end)
end

case("an ancestor gains items after loops have ended without any", function()
  local counts = {}
  for _, give in ipairs({
    function(t) t[2] = "hash" end,
    function(t) t[1], t[2] = "array", "array" end,
    function(t) table.insert(t, "a") table.insert(t, "b") end,
    function(t) rawset(t, 2.0, "raw") end,
    function(t) table.move({ 1, 2, 3 }, 1, 3, 1, t) end,
    function(t) setmetatable(t, { __index = { 1, 2 } }) end,
  }) do
    local Root = {}
    local Class = setmetatable({}, { __index = Root })
    Class.__index = Class
    local object = heat(Class)[12]
    object[1] = "own"
    for turn = 1, 2 do
      local count = 0
      for _ in ipairs(object) do count = count + 1 end
      counts[#counts + 1] = count
      if turn == 1 then give(Root) end
    end
  end
  return table.concat(counts, " ")
end)

case("what a class inherits follows its ancestors", function()
  local Root = { kind = 0 }
  Root.__index = Root
  local Class = setmetatable({}, Root)
  Class.__index = Class
  heat(Class)
  local seen = {}
  for turn = 1, 8 do
    for _ = 1, 200 do seen[turn] = tostring(Class.kind) end
    Root.kind = turn % 3 ~= 0 and turn or nil
  end
  Root.__index = function() return "computed" end
  return table.concat(seen, " "), Class.kind
end)

case("a busy field of a class that gains heirs", function()
  local Class = { count = 0 }
  Class.__index = Class
  local first, seen = setmetatable({}, Class), {}
  local function step() Class.count = Class.count + 1 end
  for _ = 1, 3 do step() end
  local objects = heat(Class)
  for turn = 1, 8 do
    step()
    local heirs = heat({ __index = first })
    seen[turn] = objects[12].count .. "/" .. heirs[12].count .. "/" .. heirs[12]["co" .. "unt"]
  end
  Class.count = nil
  return table.concat(seen, " "), objects[12].count, first.count
end)

case("order metamethods come and go", function()
  local Class = {}
  local objects, other = heat(Class), {}
  local function compare(a, b) return a < b, a <= b, a > b, a == b end
  local function outcome(a, b)
    local results = { pcall(compare, a, b) }
    for i = 1, #results do results[i] = tostring(results[i]) end
    return table.concat(results, " ")
  end
  local before = outcome(objects[11], objects[12])
  function Class.__lt(a) return a == other end
  function Class.__le(_, b) return b == other end
  local during = outcome(other, objects[12]) .. outcome(objects[12], other)
    .. outcome(setmetatable(Class, Class), 1) .. outcome("a", objects[1])
  Class.__lt = nil
  return before, during, outcome(objects[12], other), outcome(other, {})
end)

case("inserting and removing in front, under any metatable", function()
  local log = {}
  local function noting(t, key, value) log[#log + 1] = key rawset(t, key, value) end
  local function filling(_, key) return "f" .. key end
  for _, events in ipairs({ { __newindex = noting, __index = filling }, { __mode = "v" } }) do
    local list = setmetatable({ "a", "b", "c", "d", "e", "f", "g", "h" }, events)
    log[#log + 1] = table.remove(list, 2)
    table.insert(list, 1, "x")
    list[4] = nil
    table.insert(list, 2, "y")
    log[#log + 1] = table.remove(list, 1)
    for i = 1, 9 do log[#log + 1] = tostring(rawget(list, i)) end
  end
  return table.concat(log, " ")
end)

case("an inherited event that is replaced, read as a field", function()
  local Base = {}
  Base.__index = Base
  local object, seen = heat(Base)[12], {}
  for i = 1, 7 do
    Base.__len = function() return i end
    seen[i] = #object .. object:__len()
  end
  return table.concat(seen, " ")
end)

case("keys that are named like Python's special methods", function()
  local t, keys = {}, { "__setitem__", "__getitem__", "__class__", "__setattr__" }
  for _, key in ipairs(keys) do t[key] = error end
  for i = 1, 3 do t[i * 2], t.x = i, nil end
  return t[2], t[6], t[7], t.__setitem__ == error
end)
