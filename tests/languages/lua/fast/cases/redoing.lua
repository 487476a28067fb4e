-- What a speculation that fails, or is cut in two, must still get right.

case("a long product that ends in a step", function()
  local function sum(c)
    local a, b, big = 5, 3, -0x7000000000000001
    if c then a, b, big = 7, -4, 3 end
    local r = (a%b)*big + (a%b)*big + (a%b)*big + (a%b)*big + (a%b)*big + 1
    return r
  end
  return sum(false), sum(true)
end)

case("a redone call keeps nothing alive", function()
  local weak, holder = setmetatable({}, { __mode = "v" }), {}
  local function drop()
    holder.object = nil
    collectgarbage()
    return weak[1] == nil
  end
  local function run() return (drop(holder.object.x)) end
  holder.object = setmetatable({}, { __index = function() return 1 end })
  weak[1] = holder.object
  return run()
end)

case("the last comparison runs its metamethod once", function()
  local calls = 0
  local function count() calls = calls + 1 return true end
  local metatable = { __lt = count, __eq = count }
  local a, b = { v = setmetatable({}, metatable) }, { v = setmetatable({}, metatable) }
  local function compare(x, y)
    if x.v < y.v then calls = calls * 10 end
    if x.v == y.v then calls = calls * 10 end
    return x.v < y.v and x.w.z == y.v
  end
  local ok, message = pcall(compare, a, b)
  return calls, ok, message
end)

case("a byte past the end", function()
  local function spaces(s, i) return s:byte(i) == 32 and s:byte(i + 1) == 32 end
  local function sum(s, i) return s:byte(i) + s:byte(i + 1) end
  return spaces("a ", 2), spaces("  ", 1), spaces("a", 5), pcall(sum, "a", 1)
end)

case("a length that is no number", function()
  local function push(t) t[#t + 1] = 1 end
  return pcall(push, setmetatable({}, { __len = function() end }))
end)

case("holes in a long array that changes its metatable", function()
  local items, found = {}, 0
  for i = 1, 200 do items[i] = i end
  local metatable = { __index = function() return -1 end }
  heat(metatable)
  for round = 1, 30 do
    setmetatable(items, nil)
    items[round + 1] = nil
    setmetatable(items, metatable)
    for i = 1, 200 do found = found + items[i] end
    items[round + 1] = round
    for i = 1, 200 do found = found + items[i] end
  end
  return found
end)

case("a comparison among the arguments of a library function", function()
  local calls = 0
  local object = setmetatable({}, { __lt = function() calls = calls + 1 return true end })
  local function root(a, b) local r = math.sqrt(a < b and "4" or "9") return r end
  local function floor(a, b) return math.floor(a < b and "4" or "9") end
  return root(object, object), floor(object, object), calls
end)

case("a folded key in a message", function()
  return pcall(function(t) t[1 + 1]() end, {})
end)

case("an environment that is no table", function()
  local read = load("return function() return _ENV['len'] == _ENV['end'] end", "=c", "t", "s")()
  local nested = load("return function(t) return t[_ENV['end']].x end", "=c", "t", "s")()
  return read(), pcall(nested, {})
end)
