local class = require("class")

local Order = class("order")

function Order:initialize(owner, side, quantity)
  self.owner, self.side, self.remaining = owner, side, quantity
end

function Order:accepts(_) return true end
function Order:rests() return false end
function Order:visible() return self.remaining end
function Order:fill(quantity) self.remaining = self.remaining - quantity end

local Limit = class("limit", Order)

function Limit:initialize(owner, side, quantity, price)
  Order.initialize(self, owner, side, quantity)
  self.price = price
end

function Limit:accepts(price)
  if self.side == "buy" then return price <= self.price end
  return price >= self.price
end

function Limit:rests() return true end

local Immediate = class("immediate", Limit)

function Immediate:rests() return false end

-- Shows a slice at a time, and goes to the back of the queue for each.
local Iceberg = class("iceberg", Limit)

function Iceberg:initialize(owner, side, quantity, price, slice)
  Limit.initialize(self, owner, side, quantity, price)
  self.slice = slice
end

function Iceberg:visible() return math.min(self.slice, self.remaining) end

return { Market = class("market", Order), Limit = Limit, Immediate = Immediate, Iceberg = Iceberg }
