-- Find routes across a weighted grid with three searches, then span it.
local Grid = require("graph").Grid
local search = require("search")
local spanning_cost = require("spanning")

local SIZE = tonumber(arg[1]) or 50
local WIDTH = 70

local seed = 42
local function random(limit)
  seed = seed * 16807 % 2147483647
  return seed % limit + 1
end

local grid = Grid.new(WIDTH, function() return 9 + random(30) end)
local trips = {}
for i = 1, SIZE do
  trips[i] = {
    start = grid:at(random(WIDTH), random(WIDTH)),
    goal = grid:at(random(WIDTH), random(WIDTH)),
  }
end

for _, finder in ipairs({ search.Dijkstra.new(), search.AStar.new(10), search.Greedy.new() }) do
  local steps, total = 0, 0
  for _, trip in ipairs(trips) do
    local path, cost = assert(finder:find(trip.start, trip.goal))
    steps, total = steps + #path, total + cost
  end
  print(string.format("%-8s steps %d cost %d expanded %d", finder.name, steps, total, finder.expanded))
end
print("spanning tree " .. spanning_cost(grid))
