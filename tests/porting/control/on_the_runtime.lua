-- Each of these needs more than a generator or a `try` can give.
local function failing()
  return coroutine.wrap(function()
    coroutine.yield(1)
    error({ code = 3 })
  end)
end

local function run()
  local ok, problem = pcall(function()
    for n in failing() do print(n) end
  end)
  if not ok then print(problem.code) end

  local sorter = coroutine.create(function(...)
    print(select("#", coroutine.yield(...)))
  end)
  print(coroutine.resume(sorter, 1, nil))
  print(coroutine.resume(sorter, nil, nil, nil))
  print(type(sorter), coroutine.status(sorter))

  for n in coroutine.wrap(function()
    for _, each in ipairs({ 1, 2 }) do coroutine.yield(each < 2 and each or nil) end
    print("not reached")
  end) do print(n) end

  print(pcall(string.rep))
  local loose = setmetatable({}, { __index = function(_, key) error("no " .. key) end })
  print(xpcall(function()
    local found, why = pcall(function() return loose.name end)
    print(found, why)
    error("outer")
  end, function(message) return "handled " .. message end))
end

run()

-- These are also called outside any coroutine, or within a wrapped one.
local function is_inside() return coroutine.isyieldable() end
print(is_inside())
coroutine.wrap(function() print(is_inside()) end)()
local function own_status() return coroutine.status((coroutine.running())) end
for status in coroutine.wrap(function() coroutine.yield(own_status()) end) do
  print(status)
end

-- The number of values that a yield gives shows.
local function pause() return coroutine.yield() end
local counting = coroutine.create(function()
  print(select("#", pause()), select("#", pause()))
end)
coroutine.resume(counting)
coroutine.resume(counting)
coroutine.resume(counting, nil)
