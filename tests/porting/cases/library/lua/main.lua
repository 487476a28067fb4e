local stats = require("stats")

local sizes = {}
for i = 1, tonumber(arg[2]) do sizes[i] = i end
local point = { x = 1, y = #sizes }
print(stats.count(sizes), stats.count(point), stats.count("a"), point.x + point.y)
for _, size in ipairs(sizes) do print(size) end
