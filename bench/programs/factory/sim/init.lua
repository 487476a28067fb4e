-- Discrete-event simulation, with a coroutine for each process.
local Queue = require("sim.queue")
local class = require("sim.class")

local sim = { class = class }

sim.Clock = class()

function sim.Clock:_init(seed)
  self.now = 0
  self.agenda = {}
  self.seed = seed
  self.switches = 0
end

function sim.Clock:random(low, high)
  self.seed = self.seed * 16807 % 2147483647
  return low + self.seed % (high - low + 1)
end

function sim.Clock:schedule(process, delay)
  local time = self.now + delay
  local due = self.agenda[time]
  if not due then
    due = {}
    self.agenda[time] = due
  end
  due[#due + 1] = process
end

function sim.Clock:run(finish)
  while self.now < finish do
    local due = self.agenda[self.now]
    if due then
      self.agenda[self.now] = nil
      for _, process in ipairs(due) do
        self.switches = self.switches + 1
        process:resume()
      end
    else
      self.now = self.now + 1
    end
  end
end

sim.Process = class()

function sim.Process:_init(clock)
  self.clock = clock
  self.thread = coroutine.create(self.run)
  clock:schedule(self, 0)
end

-- A process yields a delay, or nothing to sleep until another wakes it.
function sim.Process:resume()
  local ok, delay = coroutine.resume(self.thread, self)
  if not ok then error(delay, 0) end
  if delay then self.clock:schedule(self, delay) end
end

function sim.Process:wake() self.clock:schedule(self, 0) end

sim.Buffer = class()

function sim.Buffer:_init(capacity)
  self.capacity = capacity
  self.items, self.takers, self.givers = Queue(), Queue(), Queue()
  self.stalls = 0
end

function sim.Buffer:put(process, item)
  while #self.items >= self.capacity do
    self.stalls = self.stalls + 1
    self.givers:push(process)
    coroutine.yield()
  end
  self.items:push(item)
  local taker = self.takers:pop()
  if taker then taker:wake() end
end

function sim.Buffer:take(process)
  while #self.items == 0 do
    self.takers:push(process)
    coroutine.yield()
  end
  local giver = self.givers:pop()
  if giver then giver:wake() end
  return self.items:pop()
end

return sim
