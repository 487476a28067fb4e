-- Prices, in cents.
local function total(order)
  return order.price * order.count
end

print(pcall(total, { price = 250 }))
