local seen = setmetatable({}, { __mode = "v" })
local function counting(name)
  local counter = { n = 0 }
  seen[name] = counter
  return function()
    counter.n = counter.n + 1
    if counter.n < 3 then return counter.n end
  end
end
_G.counting = counting
for n in _G.counting("ended") do print(n) end
for _ in _G.counting("left") do break end
collectgarbage()
print(seen.ended, seen.left)
