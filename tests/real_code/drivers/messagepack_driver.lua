local messagepack = require("MessagePack")

local function hex(bytes)
  local shown = bytes:sub(1, 24):gsub(".", function(c) return ("%02x"):format(c:byte()) end)
  return shown .. " (" .. #bytes .. ")"
end

local function show(value)
  if type(value) == "string" then return hex(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = show(key) .. "=" .. show(item) end
  table.sort(parts)
  return "{" .. table.concat(parts, " ", 1, math.min(#parts, 6)) .. "} " .. #parts
end

local function round_trip(value)
  local packed = messagepack.pack(value)
  print(hex(packed), show(messagepack.unpack(packed)))
end

local function counting(count)
  local items = {}
  for i = 1, count do items[i] = i end
  return items
end

round_trip(nil)
round_trip(true)
round_trip(false)
for _, bits in ipairs({ 0, 5, 7, 8, 15, 16, 31, 32, 62 }) do
  for offset = -1, 0 do
    round_trip((1 << bits) + offset)
    round_trip(-(1 << bits) + offset)
  end
end
for _, number in ipairs({ 0.5, -1e300, 3.0, math.huge }) do round_trip(number) end
for _, length in ipairs({ 0, 31, 32, 255, 256, 65536 }) do round_trip(("\xe9"):rep(length)) end
for _, length in ipairs({ 0, 15, 16, 65536 }) do round_trip(counting(length)) end
round_trip({ crate = { { weight = 2.5 }, { "rope", "tent" } } })

-- The order of a map's keys is not fixed, so only its size and contents are shown.
for _, size in ipairs({ 3, 16 }) do
  local map = {}
  for i = 1, size do map["key" .. i] = i % 2 == 0 end
  local packed = messagepack.pack(map)
  print(#packed, show(messagepack.unpack(packed)))
end

for _, setting in ipairs({ "string", "binary", "string_compat" }) do
  messagepack.set_string(setting)
  round_trip(("a"):rep(40))
end
for _, setting in ipairs({ "float", "double" }) do
  messagepack.set_number(setting)
  round_trip(0.1)
end
for _, setting in ipairs({ "signed", "unsigned" }) do
  messagepack.set_integer(setting)
  round_trip(200)
  round_trip(40000)
end
for _, setting in ipairs({ "with_hole", "always_as_map", "without_hole" }) do
  messagepack.set_array(setting)
  round_trip({ [3] = "last" })
end

local stream = messagepack.pack(1) .. messagepack.pack("two") .. messagepack.pack({ 3 })
for position, value in messagepack.unpacker(stream) do print(position, show(value)) end
local at = 0
local function next_byte()
  at = at + 1
  return at <= #stream and stream:sub(at, at) or nil
end
for _, value in messagepack.unpacker(next_byte) do print(show(value)) end

for _, bytes in ipairs({ "", "\xa5ab", "\x01\x02", "\xc1", "\xd4\x01\x02" }) do
  print((pcall(messagepack.unpack, bytes)))
end
print((pcall(messagepack.pack, print)))
