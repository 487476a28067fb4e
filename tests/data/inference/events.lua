-- A `...` that goes on to callbacks.

local handlers = {}
local function emit(name, ...)
  for _, handler in ipairs(handlers[name]) do handler(...) end
end
handlers.moved = { function(unit) print(unit.name) end }
handlers.hurt = { function(unit, damage) print(unit.name, damage + 1) end }
local unit, damage = { name = "Ana" }, 2
emit("moved", unit)
emit("hurt", unit, damage)

-- These must keep it, since the number of its values shows.

local function count(...) return select("#", ...) end
local function counted(f, ...) return (f(...)) end
print(counted(count, 1), counted(count, 1, nil, nil))

local function sum(a, b, c) return a + (b or 0) + (c or 0) end
local function apply(f, ...) return f(...) end
local renamed = { apply }
print(apply(sum, 1), renamed[1](sum, 1, 2, 3))

-- A handler that only raises the error again needs no `try`.

local thread = coroutine.create(function()
  coroutine.yield(1)
  error("stopped", 0)
end)
local function step()
  local ok, value = coroutine.resume(thread)
  if not ok then error(value, 0) end
  return value + 1
end
print(step())
print(pcall(step))
print(pcall(step))

-- Records with the same fields and types share a class.

local start, finish = { x = 1, y = 2 }, { x = -3, y = 0 }
local named = { x = "left", y = "top" }
local row = { "a", "b" }
print(row[start.x], row[finish.x], finish.y, named.x .. named.y)

-- A status that nothing reads.

local source = coroutine.create(function() coroutine.yield({ size = 3 }) end)
local _, parcel = coroutine.resume(source)
print(parcel.size)
