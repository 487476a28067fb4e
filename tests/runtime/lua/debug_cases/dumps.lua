local function copy(f, ...) return assert(load(string.dump(f, ...))) end
print(copy(function(a, b, ...) return a + (b or 1), select("#", ...), ("x"):rep(2) end)(1))
print(copy(load("return ..., type(print)"))(5))
print(load(string.dump(function() return where.deep end), "name", "b", { where = { deep = 4 } })())

local a, b = 1, 2
local function both(value)
  if value then a = value end
  return a, b
end
local fresh = copy(both)
print(fresh() == _G, select(2, fresh()), debug.getupvalue(fresh, 2))
print(debug.setupvalue(fresh, 2, "b"), fresh(7))
print(both())

print(copy(copy(function()
  local list = {}
  for i = 1, 3 do list[i] = function() i = i + 1; return i end end
  return list[2](), list[2](), list[3]()
end))())
local function fails(t)
  return t + 1
end
print(pcall(copy(fails), {}))
print(pcall(copy(fails, true), {}))
print(debug.getinfo(copy(fails)).source, debug.getinfo(copy(fails, true)).source)

local text = string.dump(fails)
print(text:sub(1, 5) == "\27Lua\x54", pcall(string.dump, print))
print(load(text, "name", "t"))
print(load("\27Luz", "=given"))
print(load("\27Lua\x53 and the rest of the header"))
print(load("\27Lua\x54\1 and the rest of the header", "@file"))
local messages = {}
for length = 1, #text - 1, 7 do messages[select(2, load(text:sub(1, length), "=cut"))] = true end
for message in pairs(messages) do print(message) end
