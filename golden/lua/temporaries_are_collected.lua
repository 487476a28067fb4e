local w = setmetatable({}, { __mode = "v" })
local function pass(value) return value end

w.anonymous = function() return w end
function w.named() return w end
w.passed = pass(function() return w end)
w.first, w.second = {}, {}
w.chosen = pass({}) or pass(nil)
w.spread, w.padding = pass({})
collectgarbage()
print(w.anonymous, w.named, w.passed, w.first, w.second, w.chosen, w.spread)

local function inside()
  w.inner = function() return w end
  collectgarbage()
  print(w.inner)
end
inside()
