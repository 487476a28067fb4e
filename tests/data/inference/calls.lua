-- What a call shows of its arguments.

local function expect_type(wanted, value)
  if type(value) ~= wanted then error("not a " .. wanted, 0) end
end
local function maybe_check(value, is_strict)
  if is_strict and not value then error("missing", 0) end
end
local function box(width, label, depth)
  expect_type("number", width)
  expect_type("string", label)
  maybe_check(depth, false)
  return { width = width, label = label, depth = depth }
end
print(box(1, "a", 2).width, box(2, "b").depth, (pcall(box)))

-- A spy takes the place of one instance's method.

local Counter = {}
Counter.__index = Counter
function Counter.new() return setmetatable({ total = 0 }, Counter) end
function Counter:step(amount)
  self.total = self.total + amount
  return 1
end
function Counter:twice(amount) return self:step(amount) + self:step(amount) end

function Counter:tell(listen, ...) listen(self.total, ...) end

local function spy(object, name)
  local original = object[name]
  object[name] = function(...)
    print("called", name, select("#", ...))
    return original(...) - 1
  end
  return function() object[name] = nil end
end
local watched, other = Counter.new(), Counter.new()
local restore = spy(watched, "step")
print(watched:twice(2), other:twice(3), watched.total)
restore()
print(watched:twice(1))

-- Dynamic code passes a callback that takes more than the project's own do.

other:tell(function(total, label) print(total, label) end, "one")
other[("tell"):lower()](other, function(total, a, b) print(total, a, b) end, "two", 2)

-- How many results a function gives.

local function halves(n)
  if n < 0 then return end
  if n % 2 == 1 then return nil, "odd" end
  return n // 2
end
local function forwarded(n) return halves(n) end
local function ragged(n)
  if n > 0 then return n, nil end
  return n
end
local function sometimes_nil(n)
  if n > 0 then return nil end
end
local count = setmetatable({}, {
  __call = function(_, ...) return select("#", (...)(select(2, ...))) end,
})
for n = -1, 2 do
  print(select("#", halves(n)), select("#", forwarded(n)), select("#", ragged(n)))
  print(count(halves, n), count(forwarded, n), count(ragged, n), count(sometimes_nil, n))
end
local half, problem = halves(4)
print(half + 1, problem)
