-- Variable arguments and multiple results: select, pack, unpack, forwarding and pcall.
local SIZE = tonumber(arg[1]) or 450000

local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total
end

local function bounds(first, ...)
  local low, high = first, first
  for _, value in ipairs({ ... }) do
    if value < low then low = value elseif value > high then high = value end
  end
  return low, high
end

local function scale(factor, ...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = values[i] * factor end
  return table.unpack(values, 1, values.n)
end

local function rotate(first, second, ...) return second, first, ... end

local calls = 0
local function counted(f)
  return function(...)
    calls = calls + 1
    return f(...)
  end
end

local function divide(a, b)
  if b == 0 then error("division by zero") end
  return a // b, a % b
end

local counted_sum, total, failures = counted(sum), 0, 0
for i = 1, SIZE do
  local low, high = bounds(rotate(i % 13, i % 7, i % 29, 11, i % 5))
  total = total + counted_sum(low, high, scale(3, i, low, high))
  local ok, quotient, remainder = pcall(divide, i, i % 50)
  if ok then total = total + quotient + remainder else failures = failures + 1 end
end
print(total .. " " .. calls .. " " .. failures)
