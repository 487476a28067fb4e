local sim = require("sim")

local M = {}

local Supplier = sim.class(sim.Process)
M.Supplier = Supplier

function Supplier:_init(clock, output)
  sim.Process._init(self, clock)
  self.output = output
end

function Supplier:run()
  while true do
    coroutine.yield(self.clock:random(1, 5))
    self.output:put(self, { born = self.clock.now, quality = 50, pieces = 1 })
  end
end

local Machine = sim.class(sim.Process)
M.Machine = Machine

function Machine:_init(clock, input, output, slowest)
  sim.Process._init(self, clock)
  self.input, self.output = input, output
  self.slowest = slowest
  self.busy = 0
end

function Machine:fetch() return self.input:take(self) end

function Machine:finish(part)
  part.quality = part.quality + self.clock:random(-10, 20)
  return true
end

function Machine:run()
  while true do
    local part = self:fetch()
    local duration = self.clock:random(1, self.slowest)
    coroutine.yield(duration)
    self.busy = self.busy + duration
    if self:finish(part) then self.output:put(self, part) end
  end
end

local Assembler = sim.class(Machine)
M.Assembler = Assembler

function Assembler:fetch()
  local a, b = Machine.fetch(self), Machine.fetch(self)
  return {
    born = math.min(a.born, b.born),
    quality = (a.quality + b.quality) // 2,
    pieces = a.pieces + b.pieces,
  }
end

local Inspector = sim.class(Machine)
M.Inspector = Inspector
Inspector.threshold = 55

function Inspector:finish(part) return part.quality >= self.threshold end

local Depot = sim.class(sim.Process)
M.Depot = Depot

function Depot:_init(clock, input)
  sim.Process._init(self, clock)
  self.input = input
  self.shipped, self.pieces, self.waited = 0, 0, 0
end

function Depot:run()
  while true do
    local part = self.input:take(self)
    self.shipped = self.shipped + 1
    self.pieces = self.pieces + part.pieces
    self.waited = self.waited + self.clock.now - part.born
  end
end

return M
