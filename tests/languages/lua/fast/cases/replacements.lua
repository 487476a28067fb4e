-- Shortcuts give way to replaced functions and to the metatables of other types.

case("number meta", function()
  debug.setmetatable(
    1,
    {
      __index = function(n, k) return k end,
      __call = function(n, a) return n + a end,
      __len = function() return 9 end,
      __newindex = function(n, k, v) arg[#arg + 1] = n .. k .. v end,
    }
  )
  local function f(n)
    n.q = 1
    n[1] = 2
    return n.real, n.foo, n[2], n(2), #n, n.imag
  end
  local r = table.pack(f(5))
  debug.setmetatable(1, nil)
  return table.unpack(r)
end)

case("nil meta", function()
  debug.setmetatable(
    nil,
    {
      __index = function(n, k) return k end,
      __add = function() return 4 end,
      __lt = function() return true end,
      __concat = function() return "c" end,
    }
  )
  local function f(n) return n.foo, n[1], n + 1, n < 1, n .. "x", n * 1.0 end
  local r = table.pack(pcall(f, nil))
  debug.setmetatable(nil, nil)
  return table.unpack(r)
end)

case("string arith meta", function()
  local m = getmetatable("")
  local old = m.__add
  m.__add = function() return "sum" end
  m.__band = function() return "and" end
  local function f(a, b) return a + b, a + 0.5, a & b end
  local r = table.pack(f("1", "2"))
  m.__add = old
  m.__band = nil
  return table.unpack(r)
end)

case("string method", function()
  local function f(s) return s:sub(1, 1), s:len(), s:byte() end
  local old = string.sub
  f("ab")
  string.sub = function() return "R" end
  local a = f("ab")
  string.sub = nil
  local _, b = pcall(f, "ab")
  string.sub = old
  return a, b, f("ab")
end)

case("replace lib", function()
  local function f(x) return math.floor(x), type(x) == "number", select("#", x) end
  local a, b, c = math.floor, type, select
  math.floor = function() return "F" end
  type = function() return "T" end
  select = function() return "S" end
  local p, q, r = f(1.5)
  math.floor, type, select = a, b, c
  return p, q, r
end)

case("replace setmetatable", function()
  local mt = {}
  heat(mt)
  local old = setmetatable
  local function f() return setmetatable({ a = 1 }, mt) end
  setmetatable = function(t) return getmetatable(t), 2 end
  local a, b = f()
  setmetatable = old
  return a, b
end)

case("replace ipairs", function()
  local old = ipairs
  local function f(t)
    local s = ""
    for i, v in ipairs(t) do
      s = s .. tostring(i) .. tostring(v)
    end
    return s
  end
  ipairs = function(t)
    return function(_, i)
      if i ~= false then return false end
    end, t, 1
  end
  local a = f({ 1 })
  ipairs = old
  return a, f({ 1, false, 3 })
end)

case("string meta swap", function()
  local old = getmetatable("")
  local function f(s) return s:sub(1, 1) end
  f("a")
  debug.setmetatable("", { __index = { sub = function() return "S" end } })
  local r = f("ab")
  debug.setmetatable("", old)
  return r, f("ab")
end)

case("loops over a list that is written in place", function()
  local function walk(...)
    local seen = {}
    for _, item in ipairs({ ... }) do seen[#seen + 1] = tostring(item) end
    for _, item in ipairs({ "a", (...), select(2, ...) }) do
      seen[#seen + 1] = tostring(item)
    end
    return table.concat(seen, " ")
  end
  local intact, original = walk(1, false, nil, 4) .. walk(), ipairs
  _G["i" .. "pairs"] = function(t)
    return function(_, i) if i < 4 then return i + 1, t[i + 1] end end, nil, 0
  end
  local replaced = walk(1, false, nil, 4)
  _G["i" .. "pairs"] = original
  return intact, replaced
end)
