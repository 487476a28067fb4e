-- Encode and decode a list of orders as JSON.
local json = require("json")

local SIZE = tonumber(arg[1]) or 24

local orders = {}
for i = 1, 200 do
  local lines = {}
  for j = 1, i % 5 + 1 do lines[j] = { code = "item-" .. i * j, count = j } end
  orders[i] = {
    id = i, customer = "Café " .. i % 17, note = 'ring "twice"\n\tthen wait',
    paid = i % 3 == 0, total = i * 1.25, lines = lines,
  }
end

-- The order of an object's keys is not fixed, so the text itself is not shown.
local bytes, total = 0, 0
for _ = 1, SIZE do
  local text = json.encode(orders)
  bytes = bytes + #text
  for _, order in ipairs(json.decode(text)) do
    total = total + order.total + #order.lines + #order.note
  end
end
print(bytes, total)
