local values, show = require "values", require "show"
local Shape, Square, Vector = values.Shape, values.Square, values.Vector

local shape, square = Shape.new(), Square:new(3)
print(shape:describe(), square:describe("one"), Shape.describe(square, nil, "surplus"))
print(show(shape), show(square), shape, square, square.sides, square.unit())
print(getmetatable(square) == Square, Square.__index == Square, Square.unit == Shape.unit)
print(rawget(square, "area"), rawget(Square, "describe"), square.area == Square.area)
print(show(Shape), show(Square), Square:smallest().side, square.absent, square.__init__)
square.side, square.label = 5, "é"
print(square:area(), show(square))
square.label = nil
print(square.label, show(square), pcall(square.absent, square))
for i = 1, 200 do
  values.set_sides(i)
  assert(shape.sides == i and square.sides == 4)
end
Square.sides = 5
Square.__index = Square
print(square.sides)

local a, b = Vector(1, 2), Vector(1.5, 2)
print(a + b, a * 2, 2.0 * a, -a, #a, rawlen(a), a .. "!", a(3))
print(a == b, a == Vector(1, 2), a ~= Vector(1, 2), rawequal(a, Vector(1, 2)), a == 1)
print(a == {}, {x = 1, y = 2} == a, a == shape, shape == a)
print(a < b, a <= a, a > b, b >= a, pcall(function() return a - b end) == false)
print(pcall(function() return shape < square end) == false)
local sorted, keyed = {b, Vector(0, 0), a}, {[a] = "a", [Vector(1, 2)] = "twin"}
table.sort(sorted)
print(sorted[1], sorted[2], sorted[3], keyed[a])
local sum = Vector(0, 0)
for i = 1, 200 do
  sum = sum + a * i
  if sum == a or sum < a then sum.x = sum.x + 1 end
end
print(sum)

-- Lua code may make an instance itself.
local made = setmetatable({}, Square)
made.name, made.side = "made", 2
local copy = setmetatable({x = 1, y = 2}, getmetatable(a))
print(made:describe(), values.is_square(made), values.is_square(shape), copy == a, copy + a)
local heir = setmetatable({}, {__index = Square})
print(heir.sides, heir.unit())

print(values.divide(7), values.divide(7, nil), values.divide(7, 4, "surplus"))
print(select("#", values.nothing()), values.count("é", 1, nil, nil))
print(values.find({4, 5}, 5))
print(values.find({4, 5}, 6))
print(values.apply(function(n, text) return text:rep(n) .. #text, true, "surplus" end, 2))
local function double(n) return 2 * n end
local add_two = values.adder(2)
print(values.same(double, double), values.same(add_two, add_two), values.same(double, add_two))
print(values.identity(double) == double, values.identity(add_two) == add_two, add_two(1, 9))
print(type(add_two), values.identity(math.abs) == math.abs)
for number, text in values.countdown(2) do print(number, text) end
print(values.drain(coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i) end end)))
local steps = coroutine.wrap(function()
  return values.apply(function(n) return coroutine.yield(n), false end, 5)
end)
print(steps(), steps("resumed"))

print(pcall(values.fail, "né"))
print(pcall(values.fail, "number"))
print(pcall(values.fail, "nil"))
print(select(2, pcall(values.fail, "item")) == values.shop().items[1])
print(xpcall(values.fail, function(problem) return #problem end, "né"))
print(xpcall(error, values.characters, "né"))
print(coroutine.resume(coroutine.create(values.fail), "né"))
print(select(2, pcall(coroutine.wrap(values.fail), "item")).name)
print(pcall(function()
  local _ <close> = setmetatable({}, {__close = function(_, e) print("closed", e) end})
  values.fail "né"
end))
local problem = {}
print(values.guard(function() error(problem) end) == problem, values.guard(values.nothing))
print(values.guard(function() error("\255é", 0) end) == "\255é")
print(values.guard(function() values.fail "né" end))
print(pcall(values.apply, function() error("né", 0) end, 1))
