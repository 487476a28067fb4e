-- Use Penlight's classes, lists, sets, string helpers, lexer and pretty-printer.
local List = require("pl.List")
local Set = require("pl.Set")
local class = require("pl.class")
local lexer = require("pl.lexer")
local pretty = require("pl.pretty")
local stringx = require("pl.stringx")
local tablex = require("pl.tablex")

local SIZE = 300

local Item = class()
function Item:_init(name, price) self.name, self.price = name, price end
function Item:cost() return self.price end

local Taxed = class(Item)
function Taxed:_init(name, price, rate)
  self:super(name, price)
  self.rate = rate
end
function Taxed:cost() return self.price + self.price * self.rate // 100 end

local rows = List()
for i = 1, 40 do rows:append(("  part %d , %d , %d "):format(i % 13, i * 37 % 500, i % 3 * 10)) end
local sheet = rows:concat("\n")

local total, tokens, summary = 0, 0, nil
for round = 1, SIZE do
  local items = stringx.splitlines(sheet):map(function(line)
    local cells = stringx.split(line, ","):map(stringx.strip)
    local name, price, rate = stringx.title(cells[1]), tonumber(cells[2]), tonumber(cells[3])
    return rate > 0 and Taxed(name, price + round, rate) or Item(name, price)
  end)
  local costs = items:mapm("cost"):sort()
  local taxed = items:filter(function(item) return item:is_a(Taxed) end)
  local names = Set(taxed:map(function(item) return item.name end))
  local record = { costs = tablex.sub(costs, 1, 20), names = List(Set.values(names)):sort() }
  assert(tablex.deepcompare(record, tablex.deepcopy(record)))
  summary = pretty.write({ record.costs, tablex.copy(record.names) }, "")
  for _ in lexer.lua(summary) do tokens = tokens + 1 end
  total = total + costs:reduce("+")
end
print(summary)
print(total, tokens)
