-- A query engine: filters, joins, groups and sorts over tables of sales.
local aggregates = require("aggregates")
local from = require("plans")
local terms = require("terms")

local SIZE = tonumber(arg[1]) or 25
local REGIONS = { "north", "south", "east", "west", "islands" }

local seed = 7
local function random(limit)
  seed = seed * 16807 % 2147483647
  return seed % limit + 1
end

local customers, products, sales = {}, {}, {}
for i = 1, 400 do customers[i] = { customer = i, region = REGIONS[random(5)] } end
for i = 1, 150 do products[i] = { product = "P" .. i, price = random(90) } end
for i = 1, 8000 do
  local customer, product = random(400), "P" .. random(150)
  sales[i] = { sale = i, customer = customer, product = product, quantity = random(30) }
end

local column = terms.column
for round = 1, SIZE do
  local priced = from(sales)
    :where(terms.above(column("quantity"), round % 10))
    :join(from(products), "product")
    :with("amount", terms.product(column("price"), column("quantity")))
  local regions = priced
    :join(from(customers), "customer")
    :where(terms.both(terms.differs(column("region"), "islands"), terms.above(column("amount"), 50)))
    :group("region", {
      { name = "revenue", kind = aggregates.Sum, of = "amount" },
      { name = "buyers", kind = aggregates.Distinct, of = "customer" },
    })
  for row in regions:top(2, "revenue", "region"):rows() do
    print(row.region .. " " .. row.revenue .. " " .. row.buyers)
  end
  local buyers = priced:group("customer", {
    { name = "visits", kind = aggregates.Count, of = "sale" },
    { name = "largest", kind = aggregates.Largest, of = "amount" },
  })
  for row in buyers:top(3, "visits", "customer"):rows() do
    print(row.customer .. " " .. row.visits .. " " .. row.largest)
  end
end
