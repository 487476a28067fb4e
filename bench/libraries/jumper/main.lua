-- Find paths across a map with scattered obstacles, by A* and by jump point search.
local Grid = require("jumper.grid")
local Pathfinder = require("jumper.pathfinder")

local SIZE = tonumber(arg[1]) or 100
local WIDTH, FREE = 64, 0

local seed = 11
local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 65536 % limit + 1
end

local map = {}
for y = 1, WIDTH do
  local row = {}
  for x = 1, WIDTH do row[x] = random(4) == 1 and 1 or FREE end
  map[y] = row
end

local function free_place()
  while true do
    local x, y = random(WIDTH), random(WIDTH)
    if map[y][x] == FREE then return x, y end
  end
end

local grid = Grid(map)
local finders = { Pathfinder(grid, "ASTAR", FREE), Pathfinder(grid, "JPS", FREE) }

local found, length, checksum = 0, 0, 0
for _ = 1, SIZE do
  local x1, y1 = free_place()
  local x2, y2 = free_place()
  for _, finder in ipairs(finders) do
    local path = finder:getPath(x1, y1, x2, y2)
    if path then
      found, length = found + 1, length + path:getLength()
      for node, step in path:nodes() do
        checksum = (checksum + step * node:getX() + node:getY()) % 1000003
      end
    end
  end
end
print(found, string.format("%.3f %d", length, checksum))
