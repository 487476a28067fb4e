-- Simulate a production line whose stations are coroutines joined by buffers.
local sim = require("sim")
local stations = require("stations")

local SIZE = tonumber(arg[1]) or 110000

local clock = sim.Clock(7)
local buffers, machines = {}, {}
for i = 1, 5 do buffers[i] = sim.Buffer(4) end
for _ = 1, 3 do stations.Supplier(clock, buffers[1]) end

local line = {
  { kind = stations.Machine, count = 4, slowest = 7 },
  { kind = stations.Machine, count = 3, slowest = 5 },
  { kind = stations.Assembler, count = 2, slowest = 6 },
  { kind = stations.Inspector, count = 1, slowest = 3 },
}
for i, stage in ipairs(line) do
  for _ = 1, stage.count do
    table.insert(machines, stage.kind(clock, buffers[i], buffers[i + 1], stage.slowest))
  end
end
local depot = stations.Depot(clock, buffers[5])

clock:run(SIZE)

print(("switches %d shipped %d pieces %d"):format(clock.switches, depot.shipped, depot.pieces))
print(("mean wait %.3f"):format(depot.waited / depot.shipped))
for _, machine in ipairs(machines) do print(("busy %.3f"):format(machine.busy / SIZE)) end
for _, buffer in ipairs(buffers) do print("stalls " .. buffer.stalls) end
