local function walk(depth, label)
  if depth == 0 then
    coroutine.yield(label, #label)
    return 1
  end
  return walk(depth - 1, label .. "l") + walk(depth - 1, label .. "r")
end

local function leaves(depth)
  return coroutine.wrap(function()
    print("count", walk(depth, ""))
  end)
end

local function squares(limit)
  return coroutine.wrap(function()
    for i = 1, limit do coroutine.yield(i * i) end
  end)
end

local function total(step)
  local sum = 0
  while step > 0 do
    sum = sum + step
    if sum > 20 then error("overflow") end
    step = coroutine.yield(sum)
  end
  return -sum
end

local function run()
  for label, length in leaves(2) do print(label, length) end
  local next_square = squares(2)
  for _ = 1, 3 do
    local square = next_square()
    print(square)
  end
  for _, last in ipairs({ 0, 30 }) do
    local thread = coroutine.create(total)
    for _, step in ipairs({ 3, 4, last, 1 }) do
      local ok, sum = coroutine.resume(thread, step)
      print(ok, sum, coroutine.status(thread))
    end
  end
  local counter = coroutine.wrap(function(first)
    local n = first
    while true do n = n + coroutine.yield(n) end
  end)
  for i = 1, 3 do
    local n = counter(i)
    print(n)
  end
  local summing = coroutine.create(total)
  assert(coroutine.resume(summing, 1))
  local _, second = assert(coroutine.resume(summing, 2))
  print(second)
  print(pcall(function() assert(coroutine.resume(summing, 40)) end))
  local own
  own = coroutine.create(function()
    coroutine.yield(coroutine.status(own))
  end)
  local _, status = coroutine.resume(own)
  print(status)
end

run()

-- Several values each way.
local function ring(x, y, size)
  for step = 1, size do coroutine.yield(x + step, y - step) end
end
local walker = coroutine.create(ring)
repeat
  local is_alive, x, y = coroutine.resume(walker, 10, 20, 2)
  if is_alive then print(x, y) end
until not is_alive

local splitter = coroutine.wrap(function(text, width)
  coroutine.yield(text .. width)
  return text, #text
end)
local head, none = splitter("hello", 2)
local tail, length = splitter()
print(head, none, tail, length)

local endless = coroutine.wrap(function(start)
  while true do coroutine.yield(start, "again") end
end)
local start, word = endless(1)
print(start, word)

-- A status that is tested later still tells a result from a message.
local function doubled(n) return 2 * n end
local ticks = coroutine.create(function() coroutine.yield(4) end)
for _ = 1, 3 do
  local is_alive, tick = coroutine.resume(ticks)
  local shown = is_alive and tick and doubled(tick)
  print(shown, tick)
end

-- A scheduler that knows its tasks by `running`.
local sleepers = {}
local function sleep(turns)
  assert(coroutine.isyieldable(), "only a task can sleep")
  sleepers[#sleepers + 1] = { task = coroutine.running(), turns = turns }
  return coroutine.yield()
end
local function spawn(task, ...)
  local ok, problem = coroutine.resume(coroutine.create(task), ...)
  assert(ok, problem)
end
spawn(function(turns) sleep(turns); print("woke") end, 2)
for turn = 1, math.huge do
  if turn == sleepers[1].turns then break end
  print(turn, coroutine.status(sleepers[1].task))
end
assert(coroutine.resume(sleepers[1].task, 0))
