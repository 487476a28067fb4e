local class = require("class")
local orders = require("orders")

local Trader = class("trader")

function Trader:initialize(seed, book)
  self.seed, self.book = seed, book
  self.cash, self.holdings = 0, {}
end

function Trader:random(limit)
  self.seed = self.seed * 48271 % 2147483647
  return self.seed % limit
end

function Trader:settle(symbol, quantity, price)
  self.cash = self.cash - quantity * price
  self.holdings[symbol] = (self.holdings[symbol] or 0) + quantity
end

function Trader:worth()
  return self.cash + (self.holdings[self.book.symbol] or 0) * self.book.price
end

local Maker = class("maker", Trader)

function Maker:initialize(seed, book)
  Trader.initialize(self, seed, book)
  self.quotes = {}
end

function Maker:quote(side, price) return orders.Limit:new(self, side, 20 + self:random(30), price) end

function Maker:act()
  for _, quote in ipairs(self.quotes) do self.book:cancel(quote) end
  local middle, spread = self.book.price, 1 + self:random(6)
  self.quotes = {
    self.book:submit(self:quote("buy", middle - spread)),
    self.book:submit(self:quote("sell", middle + spread)),
  }
end

local Whale = class("whale", Maker)

function Whale:quote(side, price) return orders.Iceberg:new(self, side, 200, price, 15) end

local Gambler = class("gambler", Trader)

function Gambler:act()
  local side = self:random(2) == 0 and "buy" or "sell"
  self.book:submit(orders.Market:new(self, side, 1 + self:random(60)))
end

local Follower = class("follower", Trader)

function Follower:initialize(seed, book)
  Trader.initialize(self, seed, book)
  self.average = book.price
  book:subscribe(function(price) self.average = self.average * 0.9 + price * 0.1 end)
end

function Follower:act()
  local price = self.book.price
  if math.abs(price - self.average) > 1.5 then
    local side = price > self.average and "sell" or "buy"
    self.book:submit(orders.Immediate:new(self, side, 25, math.floor(self.average)))
  end
end

return { Maker, Gambler, Whale, Gambler, Follower, Maker, Gambler }
