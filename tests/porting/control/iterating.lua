local function odd_step(limit, last)
  if last + 2 <= limit then return last + 2 end
end

local function odds(limit) return odd_step, limit, -1 end

local function backwards(list, at)
  at = at - 1
  if at > 0 then return at, list[at] end
end

local function powers(count)
  local n, power = 0, 1
  return function()
    if n == count then return nil end
    n, power = n + 1, power * 2
    return n, power, n % 2 == 0
  end
end

local function run()
  for n in odds(5) do print(n) end
  for at, name in backwards, { "a", "b" }, 3 do print(at, name) end
  for n, power, is_even in powers(2) do print(n + power, is_even) end
  for n in powers(1) do print(n) end
  for n, missing in odds(1) do print(n, missing) end
end

run()

-- Iterators that a function returns. Only the first two may be Python's.
local letters, scores = { "a", "b" }, {}
scores[letters[1]], scores[letters[2]] = 1, 1
local function each_letter() return ipairs(letters) end
local function each_score() return pairs(scores) end
for at, letter in each_letter() do print(at, letter) end
for at in each_letter() do print(at) end
for _, score in each_score() do
  print(score)
  scores[letters[1]], scores[letters[2]] = nil, nil
end
local function taken_apart() return ipairs({ "c", "d", "e", "f", "g" }) end
local step, items, start = taken_apart()
print(step(items, start + 1))
local function counted() return ipairs({ 1, 2, 3, 4, 5 }) end
print(select("#", counted()))
