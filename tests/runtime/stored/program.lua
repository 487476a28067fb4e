-- Speculation: each metamethod runs once, though a later operation fails.
local reads, orders = 0, 0
local proxy = setmetatable({}, {__index = function() reads = reads + 1 return "1" end})
local Ordered = {__lt = function() orders = orders + 1 return true end}
local a, b = setmetatable({}, Ordered), setmetatable({}, Ordered)
function sum(t, pair)
  local total = 0
  for _ = 1, 300 do
    total = total + t.x * t.y
    if pair.a < pair.b and t.x + 1 > 0 then total = total + 1 end
    if pair.a < pair.b then total = total + 1 end
  end
  return total
end
print(sum(proxy, {a = a, b = b}), reads, orders)

-- Tail calls: a known call and an unknown one, far deeper than the stack.
local steps = {}
local function relay(n) return steps.down(n) end
function steps.down(n)
  if n == 0 then return "bottom" end
  return relay(n - 1)
end
function steps.name() return "name" end
function pass(x) return x end
function nested() return pass(steps.name()) .. pass(pass("!")) end
local seen = ""
for _ = 1, 3000 do seen = (function() return nested() end)() end
print(steps.down(20000), seen)

-- A nil from a metamethod hides no inherited field.
local void = setmetatable({}, {__add = function() end})
function clear(t, v) t.kept = 1; t.x = v + v end
local heir = setmetatable({x = "own"}, {__index = {x = "inherited"}})
clear(heir, void)
print(heir.x, rawget(heir, "x"))

-- A dump takes the globals that its function needs. `steps` is only a field there.
function field(t) return t.steps + math.abs(-1) end
print(load(string.dump(field))({steps = 1}))
