local Graph = {}
Graph.__index = Graph

function Graph.new()
  return setmetatable({ nodes = {}, edges = {} }, Graph)
end

function Graph:add_node(x, y)
  local node = { x = x, y = y, edges = {} }
  self.nodes[#self.nodes + 1] = node
  return node
end

function Graph:connect(a, b, cost)
  local edge = { source = a, target = b, cost = cost }
  table.insert(self.edges, edge)
  table.insert(a.edges, edge)
  table.insert(b.edges, { source = b, target = a, cost = cost })
end

local Grid = setmetatable({}, { __index = Graph })
Grid.__index = Grid

function Grid.new(width, cost)
  local self = setmetatable(Graph.new(), Grid)
  self.width = width
  for y = 1, width do
    for x = 1, width do
      local node = self:add_node(x, y)
      if x > 1 then self:connect(node, self:at(x - 1, y), cost()) end
      if y > 1 then self:connect(node, self:at(x, y - 1), cost()) end
    end
  end
  return self
end

function Grid:at(x, y) return self.nodes[(y - 1) * self.width + x] end

return { Graph = Graph, Grid = Grid }
