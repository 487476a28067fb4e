local class = require("class")

-- The orders at one price, oldest first, as a doubly linked list.
local Level = class("level")

function Level:initialize(price) self.price = price end

function Level:append(order)
  order.level, order.before, order.after = self, self.last, nil
  if self.last then self.last.after = order else self.first = order end
  self.last = order
end

function Level:unlink(order)
  if order.before then order.before.after = order.after else self.first = order.after end
  if order.after then order.after.before = order.before else self.last = order.before end
  order.level = nil
end

-- One side's levels, with the best price last.
local Ladder = class("ladder")

function Ladder:initialize(sign)
  self.sign, self.levels, self.by_price = sign, {}, {}
end

function Ladder:best()
  local levels = self.levels
  while #levels > 0 and not levels[#levels].first do
    self.by_price[table.remove(levels).price] = nil
  end
  return levels[#levels]
end

function Ladder:level_at(price)
  local level = self.by_price[price]
  if level then return level end
  local position = #self.levels
  while position > 0 and (self.levels[position].price - price) * self.sign > 0 do
    position = position - 1
  end
  level = Level:new(price)
  table.insert(self.levels, position + 1, level)
  self.by_price[price] = level
  return level
end

local Book = class("book")

function Book:initialize(symbol, price)
  self.symbol, self.price = symbol, price
  self.ladders = { buy = Ladder:new(1), sell = Ladder:new(-1) }
  self.listeners = {}
end

function Book:subscribe(listener) table.insert(self.listeners, listener) end

function Book:cancel(order)
  if order.level then order.level:unlink(order) end
end

function Book:trade(order, price, quantity)
  order:fill(quantity)
  order.owner:settle(self.symbol, order.side == "buy" and quantity or -quantity, price)
end

function Book:submit(order)
  local opposite = self.ladders[order.side == "buy" and "sell" or "buy"]
  while order.remaining > 0 do
    local level = opposite:best()
    if not level or not order:accepts(level.price) then break end
    local resting = level.first
    local quantity = math.min(order.remaining, resting:visible())
    self:trade(order, level.price, quantity)
    self:trade(resting, level.price, quantity)
    level:unlink(resting)
    if resting.remaining > 0 then level:append(resting) end
    self.price = level.price
    for _, listener in ipairs(self.listeners) do listener(level.price, quantity) end
  end
  if order.remaining > 0 and order:rests() then
    self.ladders[order.side]:level_at(order.price):append(order)
  end
  return order
end

return Book
