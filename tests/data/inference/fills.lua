-- Lists that are filled from their last item, and formats that a test chooses.

local size = 4

local function countdown(n)
  local steps = {}
  for i = n, 1, -1 do steps[i] = "step " .. i end
  return steps
end
print(table.concat(countdown(size), ","), #countdown(0))

local function suffix_sums(n)
  local sums = {}
  for i = n, 1, -1 do sums[i] = i + (sums[i + 1] or 0) end
  return sums
end
print(suffix_sums(size)[1], suffix_sums(size)[size])

local function last_two(n)
  local found = {}
  for i = n, 1, -1 do
    if i < n - 1 then break end
    found[i] = i
  end
  return found
end
print(last_two(size)[1], last_two(size)[size])

local function evens(n)
  local found = {}
  for i = n, 1, -1 do found[i] = i % 2 == 0 and i or nil end
  return found
end
print(evens(size)[1], evens(size)[2])

local function cell(value)
  return string.format(type(value) == "number" and "%6.2f" or "%6s", value)
end
print(cell(size / 2), cell("x"))

-- A loop copies a set's keys only if its body may remove some.

local open, visits = { a = true, b = true, c = true }, 0
open["d" .. size] = true
local function visit() visits = visits + 1 end
local function close_all()
  for name in pairs(open) do open[name] = nil end
end
for _ in pairs(open) do visit() end
for _ in pairs(open) do
  visit()
  close_all()
end
print(visits)

-- A map whose keys are any of Lua's values.

local odd = setmetatable({}, { __index = function(_, key) return key end })
local twin = { __eq = function() return true end }
local weights = {}
local keys = { 1, 1.0, true, "1", "é", 2.5, odd, setmetatable({}, twin), setmetatable({}, twin) }
for _, key in ipairs(keys) do weights[odd[key]] = (weights[odd[key]] or 0) + 1 end
for _, key in ipairs(keys) do print(weights[odd[key]]) end
for key, weight in pairs(weights) do
  if weight > 1 then print(key) end
end
print(weights[odd[false]], weights[odd[nil]], weights[odd[0 / 0]])

-- A count that keeps step with its list, and one that doesn't.

local function odd_numbers(limit)
  local found, count = {}, 0
  for n = 1, limit do
    if n % 2 == 1 then
      count = count + 1
      found[count] = n
    end
  end
  return found, count
end
local function skipping(limit)
  local found, count = {}, 0
  for n = 1, limit do
    if n == 2 then count = count + 1 end
    count = count + 1
    found[count] = n
  end
  return found
end
print(table.concat((odd_numbers(size)), ","), skipping(size)[2], skipping(size)[3])
