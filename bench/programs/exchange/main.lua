-- A stock exchange: traders of several kinds send orders to matching engines.
local Book = require("book")
local kinds = require("traders")

local SIZE = tonumber(arg[1]) or 6000

local traders, volumes = {}, {}
for number, symbol in ipairs({ "ORE", "TEA", "INK" }) do
  local book = Book:new(symbol, 5000 * number)
  volumes[symbol] = 0
  book:subscribe(function(_, quantity) volumes[symbol] = volumes[symbol] + quantity end)
  for _, kind in ipairs(kinds) do
    traders[#traders + 1] = kind:new(#traders * 7919 + 1, book)
  end
end

for _ = 1, SIZE do
  for _, trader in ipairs(traders) do trader:act() end
end

for _, trader in ipairs(traders) do
  local symbol = trader.book.symbol
  print(("%s %-8s %10d of %d"):format(symbol, trader.name, trader:worth(), volumes[symbol]))
end
