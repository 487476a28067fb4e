-- Chooses one release of each package by backtracking, and orders their installation.
local struct = require("struct")

local Resolver = struct { chosen = {}, queue = {}, tries = 0, patience = 300 }

function Resolver:satisfy(position)
  local need = self.queue[position]
  if not need then return true end
  local current = self.chosen[need.name]
  if current then
    if need.allows(current.version) then return self:satisfy(position + 1) end
    self.clash = need.text
    return false
  end
  local length = #self.queue
  self.clash = need.text
  for release in self.registry:candidates(need) do
    self.tries = self.tries + 1
    if self.tries > self.patience then error({ kind = "gave up", detail = need.text }) end
    self.chosen[need.name] = release
    for _, further in ipairs(release.needs) do table.insert(self.queue, further) end
    if self:satisfy(position + 1) then return true end
    for i = #self.queue, length + 1, -1 do self.queue[i] = nil end
  end
  self.chosen[need.name] = nil
  return false
end

-- The releases to install, each after those that it needs.
function Resolver:plan(needs)
  table.move(needs, 1, #needs, 1, self.queue)
  if not self:satisfy(1) then error({ kind = "conflict", detail = self.clash }) end
  local order, visited = {}, {}
  local function visit(name)
    if visited[name] then return end
    visited[name] = true
    local release = self.chosen[name]
    for _, need in ipairs(release.needs) do visit(need.name) end
    order[#order + 1] = release
  end
  for _, need in ipairs(needs) do visit(need.name) end
  return order
end

return Resolver
