local Heap = require("heap")

local DisjointSets = {}
DisjointSets.__index = DisjointSets

function DisjointSets.new(items)
  local self = setmetatable({ parent = {}, size = {} }, DisjointSets)
  for _, item in ipairs(items) do
    self.parent[item], self.size[item] = item, 1
  end
  return self
end

function DisjointSets:find(item)
  if self.parent[item] ~= item then self.parent[item] = self:find(self.parent[item]) end
  return self.parent[item]
end

function DisjointSets:union(a, b)
  a, b = self:find(a), self:find(b)
  if a == b then return false end
  if self.size[a] < self.size[b] then a, b = b, a end
  self.parent[b] = a
  self.size[a] = self.size[a] + self.size[b]
  return true
end

-- The cost of a minimum spanning tree, by Kruskal's algorithm.
return function(graph)
  local sets, queue, total = DisjointSets.new(graph.nodes), Heap.new(), 0
  for _, edge in ipairs(graph.edges) do queue:push(edge, edge.cost) end
  while not queue:is_empty() do
    local edge = queue:pop()
    if sets:union(edge.source, edge.target) then total = total + edge.cost end
  end
  return total
end
