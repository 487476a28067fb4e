-- Behaviour trees. Each tick gives "success", "failure" or "running".
local class = require("class")

local Node = class()

function Node:start() end

function Node:tick(agent)
  if self.status ~= "running" then self:start(agent) end
  self.status = self:update(agent)
  return self.status
end

function Node:abort() self.status = nil end

local Composite = class(Node)

function Composite:init(children)
  self.children = children
  self.current = 1
end

function Composite:start() self.current = 1 end

function Composite:update(agent)
  while self.current <= #self.children do
    local status = self.children[self.current]:tick(agent)
    if status ~= self.continueOn then return status end
    self.current = self.current + 1
  end
  return self.continueOn
end

function Composite:abort()
  Node.abort(self)
  for _, child in ipairs(self.children) do child:abort() end
end

local Sequence = class(Composite)
Sequence.continueOn = "success"

local Selector = class(Composite)
Selector.continueOn = "failure"

-- Asks every child again on each tick, so that an earlier one can interrupt.
local Priority = class(Composite)

function Priority:update(agent)
  for index, child in ipairs(self.children) do
    local status = child:tick(agent)
    if status ~= "failure" then
      if index < self.current then self.children[self.current]:abort() end
      self.current = index
      return status
    end
  end
  return "failure"
end

local Condition = class(Node)

function Condition:init(test) self.test = test end

function Condition:update(agent)
  return self.test(agent) and "success" or "failure"
end

local Task = class(Node)

function Task:init(duration, finish)
  self.duration = duration
  self.finish = finish
end

function Task:start() self.remaining = self.duration end

function Task:update(agent)
  self.remaining = self.remaining - 1
  if self.remaining > 0 then return "running" end
  return self.finish(agent) and "success" or "failure"
end

local Visit = class(Node)

function Visit:init(kind) self.kind = kind end

function Visit:start(agent)
  agent.target = agent:nearest(agent.sites[self.kind])
end

function Visit:update(agent)
  if not agent.target then return "failure" end
  return agent:approach(agent.target) and "success" or "running"
end

return {
  Sequence = Sequence, Selector = Selector, Priority = Priority,
  Condition = Condition, Task = Task, Visit = Visit,
}
