-- Encode and decode a list of orders as JSON.
local json = require("dkjson")

local SIZE = 17
local ORDER = { "id", "customer", "note", "paid", "total", "lines", "code", "count" }

local orders = {}
for i = 1, 200 do
  local lines = {}
  for j = 1, i % 5 + 1 do lines[j] = { code = "item-" .. i * j, count = j } end
  orders[i] = {
    id = i, customer = "Café " .. i % 17, note = 'ring "twice"\n\tthen wait',
    paid = i % 3 == 0, total = i * 1.25, lines = lines,
  }
end

local bytes, total, text = 0, 0, nil
for round = 1, SIZE do
  text = json.encode(orders, { indent = round % 2 == 0, keyorder = ORDER })
  bytes = bytes + #text
  for _, order in ipairs(assert(json.decode(text))) do
    total = total + order.total + #order.lines + #order.note
  end
end
print(text:sub(1, 400))
print(bytes, total)
