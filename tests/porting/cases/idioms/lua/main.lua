-- Lua's habits, of which ruff would complain if they were kept as they are.
local n = tonumber(arg[2]) or 3

local Stack = { items = {}, limit = 10 }
Stack.__index = Stack

function Stack.new()
  local self = setmetatable({}, Stack)
  self.items = {}
  return self
end

function Stack:push(item)
  if #self.items >= self.limit then return nil end
  self.items[#self.items + 1] = item
  return nil
end

function Stack:fresh()
  if #self.items > 0 then self = Stack.new() end
  return self
end

function Stack:range()
  local low, high = 0, 0
  for i = 1, #self.items do
    if self.items[i] < low then low = self.items[i] end
    high = self.items[i] > high and self.items[i] or high
  end
  return low, high
end

local function tally(word)
  local counts, total, keys = { x = 1, y = 2 }, 0, {}
  counts[word] = n
  for key in pairs(counts) do total = total + counts[key] end
  for key, count in pairs(counts) do keys[#keys + 1] = key end
  table.sort(keys)
  local found
  if counts[word .. "s"] then found = counts[word .. "s"] else found = 0 end
  return table.concat({ keys[1], word }, "-") .. tostring(total + found)
end

local function is_digit(x)
  if x >= 0 and x <= 9 then return true end
  return false
end

local function rotate(x, by) return (x << by | x >> 32 - by) & 0xffffffff end

local function new_state(seed)
  local st = { a = rotate(seed, 7), b = { 0, 0, 0, 0, 0, 0, 0, 0 } }
  st.b[1], st.b[2] = st.a + 1 & 0xff, st.a >> 8
  return st
end

-- Nothing calls these two, so their uses give the types of their parameters.
local function same_state(st) return st.a == st.b[1] end
local function low_bits(x, count) return x << 64 - count >> 64 - count & ~count end

local function listed(words)
  local at, text = 0, ""
  for _, word in ipairs(words) do
    at = at + 1
    if word:match("^un") then word = word:sub(3) end
    text = text .. at .. ":" .. word .. " "
  end
  return text
end

local function running_totals(count)
  local totals, text = { [0] = 0 }, ""
  for i = 1, count do totals[i] = totals[i - 1] + i end
  if count == 5 then totals[7] = 0 end
  for i = 1, #totals do text = text .. totals[i] .. " " end
  return text
end

local OPERATIONS = {
  add = function(a, b) return a + b end,
  multiply = function(a, b) return a * b end,
}

local stack = Stack.new():fresh()
stack:push(n)
local low, high = stack:range()
local half = n / 2
print(low, high, tally("z"), is_digit(n), half ~= half, new_state(n).b[1])
local scalers = {}
for factor = 1, 3 do scalers[factor] = function(x) return x * factor end end
print(running_totals(n), scalers[1](n), scalers[3](n))
print(("%.2f %.2f"):format(n % 400 / 8, half * math.huge))
print(listed({ "undo", "redo" }), OPERATIONS[n > 1 and "add" or "multiply"](n, 4))
