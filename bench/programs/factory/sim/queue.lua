local class = require("sim.class")

local Queue = class()

function Queue:_init()
  self.items = {}
  self.first, self.last = 1, 0
end

function Queue:__len() return self.last - self.first + 1 end

function Queue:push(item)
  self.last = self.last + 1
  self.items[self.last] = item
end

function Queue:pop()
  if self.first > self.last then return nil end
  local item = self.items[self.first]
  self.items[self.first] = nil
  self.first = self.first + 1
  return item
end

return Queue
