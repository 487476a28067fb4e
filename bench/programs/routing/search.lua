local Heap = require("heap")

local Dijkstra = {}
Dijkstra.__index = Dijkstra
Dijkstra.name = "dijkstra"

function Dijkstra.new()
  return setmetatable({ expanded = 0 }, Dijkstra)
end

function Dijkstra:priority(cost) return cost end

function Dijkstra:relax(edge, goal)
  local target = edge.target
  local cost = self.costs[edge.source] + edge.cost
  local known = self.costs[target]
  if not known or cost < known then
    self.costs[target] = cost
    self.previous[target] = edge.source
    self.frontier:push(target, self:priority(cost, target, goal))
  end
end

function Dijkstra:path_to(node)
  local path = {}
  while node do
    table.insert(path, 1, node)
    node = self.previous[node]
  end
  return path
end

function Dijkstra:find(start, goal)
  self.costs, self.previous = { [start] = 0 }, {}
  self.frontier = Heap.new()
  self.frontier:push(start, 0)
  local settled = {}
  while not self.frontier:is_empty() do
    local node = self.frontier:pop()
    if node == goal then return self:path_to(goal), self.costs[goal] end
    if not settled[node] then
      settled[node] = true
      self.expanded = self.expanded + 1
      for _, edge in ipairs(node.edges) do
        if not settled[edge.target] then self:relax(edge, goal) end
      end
    end
  end
  return nil, "no route"
end

local AStar = setmetatable({ name = "a-star" }, { __index = Dijkstra })
AStar.__index = AStar

function AStar.new(least_cost)
  local self = setmetatable(Dijkstra.new(), AStar)
  self.least_cost = least_cost
  return self
end

function AStar:estimate(node, goal)
  return (math.abs(node.x - goal.x) + math.abs(node.y - goal.y)) * self.least_cost
end

function AStar:priority(cost, node, goal) return cost + self:estimate(node, goal) end

local Greedy = setmetatable({ name = "greedy" }, { __index = AStar })
Greedy.__index = Greedy

function Greedy.new() return setmetatable(AStar.new(1), Greedy) end

function Greedy:priority(_, node, goal) return self:estimate(node, goal) end

return { Dijkstra = Dijkstra, AStar = AStar, Greedy = Greedy }
