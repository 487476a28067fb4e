-- A shop's stock, and what to order next.

local stock = {
  { name = "anvil", count = 2, cents = 12500 },
  { name = "rope", count = 40, cents = 399 }, -- by the metre
  { name = "lantern", count = 0, cents = 1850 },
}

-- How many to order, in boxes of six, to have at least ten.
local function shortfall(count)
  local order = 0
  while count + order < 10 do
    order = order + 6
  end
  return order
end

local total = 0
for i = 1, #stock do
  local item = stock[i]
  local order = shortfall(item.count)
  if order > 0 then
    print("order " .. order .. " of " .. item.name)
    total = total + order * item.cents
  end
end
print(string.format("%.2f in all", total / 100))
