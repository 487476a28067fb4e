-- The Lua that `typed_values.py` is a port of.
local M = {VERSION = "é1"}
local held = {}
local function hold(value) held[#held + 1] = value return value end

local Shape = {sides = 0}
Shape.__index = Shape
function Shape.new(name) return setmetatable({name = name or "shape"}, Shape) end
function Shape:area() return 0 end
function Shape:describe(prefix)
  return (prefix or "a") .. " " .. self.name .. " of " .. self:area()
end
function Shape.unit() return "cm" end
function Shape:__tostring() return "<" .. self.name .. ">" end

local Square = setmetatable({sides = 4, __tostring = Shape.__tostring}, {__index = Shape})
Square.__index = Square
function Square:new(side) return setmetatable({name = "square", side = side}, self) end
function Square:area() return self.side * self.side end
function Square:smallest() return self:new(1) end

local Vector = setmetatable({}, {
  __call = function(class, x, y) return setmetatable({x = x, y = y}, class) end,
})
Vector.__index = Vector
function Vector.__add(a, b) return Vector(a.x + b.x, a.y + b.y) end
function Vector.__mul(a, b)
  if type(a) == "number" then a, b = b, a end
  return Vector(a.x * b, a.y * b)
end
function Vector.__unm(a) return Vector(-a.x, -a.y) end
function Vector.__eq(a, b)
  return rawequal(getmetatable(a), getmetatable(b)) and a.x == b.x and a.y == b.y
end
function Vector.__lt(a, b) return a.x < b.x end
function Vector.__le(a, b) return a.x <= b.x end
function Vector.__len() return 2 end
function Vector:__call(factor) return self.x * factor, self.y * factor end
function Vector:__concat(text) return tostring(self) .. text end
function Vector:__tostring() return "(" .. self.x .. ", " .. self.y .. ")" end
M.Shape, M.Square, M.Vector = Shape, Square, Vector

function M.list(count)
  local list = {}
  for i = 1, count do list[i] = 10 * i end
  return hold(list)
end
function M.fresh_list() return {1, 2, 3} end
function M.words() return hold {"pear", "épée", "fig"} end
function M.flags() return hold {true, false, true} end
function M.sparse() return hold {1, 2, 3, 4} end
function M.by_name() return hold {a = 1, ["é"] = 2, size_ = 3, __class__ = 4} end
function M.by_number() return hold {10, 20, 30, [-1] = 5} end
function M.by_anything() return hold {true, a = 1, [false] = "no"} end
function M.numbers_seen() return hold {true, true, [7] = true} end
function M.item() return hold {name = "rope", count = 3, sold = false} end

local shop = {
  items = {
    {name = "épée", count = 1, from = "Ely", sold = true},
    {name = "rope", count = 40, sold = false},
  },
  prices = {["épée"] = 12.5, rope = 4},
  tags = {open = true},
  place = {3, 4},
  extra = "é",
}
function M.shop() return shop end
function M.restock(shop, name)
  table.insert(shop.items, {name = name, count = 0, sold = false})
  shop.prices[name] = 0.5
  return shop.items[#shop.items]
end

function M.total(numbers)
  local sum = 0
  for _, number in ipairs(numbers) do sum = sum + number end
  return sum
end
function M.mean(numbers) return M.total(numbers) / #numbers end
function M.push(numbers, number) numbers[#numbers + 1] = number return hold(numbers) end
function M.put(counts, key, count) counts[key] = count end
function M.depth(node, most)
  local count = 0
  while node and count < most do node, count = node.next, count + 1 end
  return count
end
function M.names(items)
  local names = {}
  for i, item in ipairs(items) do names[i] = item.name end
  return table.concat(names, ",")
end
function M.characters(text) return utf8.len(text) end
function M.divide(a, b) b = b or 2 return a // b, a % b end
function M.nothing() end
function M.count(first, ...) return first, select("#", ...) end
function M.find(numbers, wanted)
  for i, number in ipairs(numbers) do
    if number == wanted then return i, nil end
  end
  return nil, "absent"
end
function M.apply(f, number)
  local text, flag = f(number, "é")
  return text .. (flag and "+" or "-")
end
function M.same(a, b) return a == b end
function M.identity(f) return f end
function M.adder(step) return function(number) return number + step end end
function M.countdown(start)
  local number = start + 1
  return function()
    number = number - 1
    if number < 1 then return nil end
    return number, ("é"):rep(number)
  end
end
function M.drain(numbers)
  local sum = 0
  for number in numbers do sum = sum + number end
  return sum
end
function M.fail(how)
  if how == "item" then error(shop.items[1]) end
  error(how == "number" and 42 or how ~= "nil" and how or nil, 0)
end
function M.guard(f)
  local ok, problem = pcall(f)
  if ok then return "fine" end
  return problem
end
function M.is_square(shape) return getmetatable(shape) == Square end
function M.set_sides(count) Shape.sides = count end
function M.forget() held = {} end

return M
