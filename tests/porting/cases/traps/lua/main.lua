-- Places where Python's plainest form would mean something else.
local function item_at(list, i) return list[i] end

local function find(list, i)
  local found = list[i]
  if found then return found end
  return "none"
end

local function fill(n, step)
  local list = {}
  for i = 1, n, step do list[i] = i end
  return #list
end

local function first_or(value, default) return value or default end

local function pad(text, width)
  width = width or 4
  return text .. width
end

local function counters(n)
  local made = {}
  for i = 1, n do
    local count = i
    made[i] = function() count = count + 1; return count end
  end
  local total = 0
  for _, counter in ipairs(made) do total = total + counter() * counter() end
  return total
end

local function prune(n)
  local squares, left = {}, 0
  for i = 1, 6 do squares["k" .. i] = i * i end
  for key, square in pairs(squares) do
    if square > n then squares[key] = nil end
  end
  for _ in pairs(squares) do left = left + 1 end
  return left
end

local function swap(first, second, ...) return second, first, ... end

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local function scaled(factor, ...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = values[i] * factor end
  return table.unpack(values, 1, values.n)
end

local function twice(f) return function(...) return 2 * f(...) end end

local function maybe(n) if n > 1 then return n end end

local CASES = {
  function(n) print(item_at({ 1, 2, 3, 4, 5 }, n) + 1) end,
  function(n) print(find({ "a", "b", "c", "d", "e" }, n)) end,
  function(n) print(fill(3, n)) end,
  function(n) print(first_or(n < 3 and n - 1 or nil, 7), pad("x"), pad("y", n)) end,
  function(n) print(n / 2, n // 2, n % 3, 2 ^ n, n + 0.5, 1 << n, n >> 1) end,
  function(n) print(6 / n, 6 // n) end,
  function(n) print(counters(n), prune(n)) end,
  function(n) print(sum(swap(n, 2, 3)), (swap(1, n)), twice(sum)(scaled(n, 1, 2))) end,
  function(n) print(maybe(n)) end,
  function(n)
    local a, b = { n }, { n }
    print(a == b, a == a, (n > 0) == (n == 1), n == n + 0.0)
  end,
}

local part, n = tonumber(arg[1]), tonumber(arg[2])
for number, case in ipairs(CASES) do
  if part == 0 or part == number then case(n) end
end
