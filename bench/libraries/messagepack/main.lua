-- Pack and unpack a list of sensor readings.
local messagepack = require("MessagePack")

local SIZE = tonumber(arg[1]) or 42

local readings = {}
for i = 1, 300 do
  local samples = {}
  for j = 1, 8 do samples[j] = (i + j) % 2 == 0 and i * j * j * 37 or -i / j end
  readings[i] = {
    sensor = "probe-" .. i % 23, time = 1700000000 + i, healthy = i % 7 ~= 0,
    samples = samples, place = { floor = i % 9, room = ("r"):rep(i % 40) },
  }
end

local bytes, total = 0, 0
for _ = 1, SIZE do
  local packed = messagepack.pack(readings)
  bytes = bytes + #packed
  for _, reading in ipairs(messagepack.unpack(packed)) do
    total = total + reading.samples[3] + reading.place.floor + #reading.sensor
  end
end
print(bytes, total)
