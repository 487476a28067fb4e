local function inside(body) coroutine.wrap(body)() end
local object = {}
function object:method() print(debug.traceback("message")) end
function named() object:method() end
local function tail() return named() end
inside(function() tail() end)
inside(function() print(debug.traceback(nil, 0), debug.traceback(12, 50)) end)
print(debug.traceback(object) == object, debug.traceback(false))

local function descend(n)
  if n == 0 then print(debug.traceback()) else descend(n - 1) end
end
for n = 18, 22 do inside(function() descend(n) end) end
inside(function() descend(500) end)

inside(function()
  print(xpcall(function() local t; return t.x end, debug.traceback))
  print(xpcall(table.sort, debug.traceback, { 1, 2 }, function() error("sorting") end))
end)

local waiting = coroutine.create(function()
  coroutine.yield()
  error("late")
end)
for _ = 1, 3 do
  print(debug.traceback(waiting))
  print(debug.traceback(waiting, "from one", 1))
  print((debug.getinfo(waiting, 1, "l") or {}).currentline)
  coroutine.resume(waiting)
end
