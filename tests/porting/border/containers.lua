local values, show = require "values", require "show"

local list = values.list(4)
print(type(list), #list, rawlen(list), getmetatable(list), list[0], list[5], list[-1])
print(list[2.0], list[2.5], list["1"], list[true], list[nil], list.n, rawget(list, 4))
print(next(list), next(list, 3), next(list, 4), next(values.list(0)))
print(pcall(next, list, "x"))
print(table.unpack(list))
print(table.unpack(list, 0, 5))
print(table.concat(list, ","), table.concat(values.words(), "-", 2))
table.insert(list, 50)
table.insert(list, 1, 5)
print(table.remove(list), table.remove(list, 2), values.total(list), show(list))
table.sort(list, function(a, b) return a > b end)
print(show(table.move(list, 1, 4, 2)), show(table.move({7, 8}, 1, 2, 5, list)))
table.sort(list)
print(show(table.move(list, 2, 3, 1, {})), values.total(list))
list.absent, list[99] = nil, nil
print(select(2, pcall(function() list[nil] = 1 end)):match "table index is nil")

local words, flags = values.words(), values.flags()
table.sort(words)
print(#words[3], show(words), values.characters(words[3]), values.VERSION)
for i, flag in ipairs(flags) do print(i, flag, flag == true, flag == 1, type(flag)) end
flags[2], flags[3] = true, false
print(show(flags))

-- Each side sees the other's changes at once, even in a loop.
for i, number in ipairs(list) do
  if i < 3 then values.push(list, number) end
end
print(show(list))
local counts = values.by_name()
values.put(counts, "ü", 7)
values.put(counts, "a", nil)
counts.b, counts.size_, counts.hash_ = 8, 9, 10
print(show(counts), counts.a, counts["ü"], counts.size_, counts.__class__, #counts)
for key in pairs(counts) do values.put(counts, key, nil) end
print(next(counts))

-- Keys from 1 come in order, and booleans are not numbers.
for key, number in pairs(values.by_number()) do io.write(key, "=", number, " ") end
local mixed = values.by_anything()
print(#mixed, mixed[1], mixed[true], mixed[0], mixed[false], mixed[1.0])

local shop = values.shop()
print(show(shop), #shop.place, #shop.extra, shop.items[1].from, shop.items[1].from_)
print(values.restock(shop, "ål") == shop.items[3], show(shop.prices), shop.__class__)
shop.items[2].from, shop.items[1].from = "Rye", nil
shop.items[4] = {name = "new", count = 1, sold = true}
shop.tags.late, shop.tags.open, shop.extra = true, nil, {false, "\255"}
print(values.names(shop.items), show(shop.items), show(shop.tags), #shop.extra[2])
print(pcall(function() return shop.items.x.y end) == false)

-- One object is one table, at one address.
local address, seen = tostring(values.shop().items), {[values.shop().items] = true}
print(values.shop() == shop, rawequal(values.shop().tags, shop.tags), seen[shop.items])
seen = nil
collectgarbage()
print(address == tostring(shop.items), values.list(1) == values.list(1))
print(("%p"):format(values.total) == ("%p"):format(values.total), values.total == values.total)

-- A table that typed code takes is still the same table.
local mine = {1, 2}
print(values.push(mine, 3) == mine, #mine, mine[3])
mine[4] = 4
print(values.total(mine))
local ring = {value = 1}
ring.next = {value = 2, next = ring}
local chain
for i = 1, 3000 do chain = {value = i, next = chain} end
print(values.depth(ring, 5), ring.next.next == ring, values.depth(chain, 5000))

-- What typed code no longer holds may become anything.
local fresh = values.fresh_list()
fresh.name, fresh[2] = "x", "two"
print(show(fresh))
fresh = setmetatable(values.fresh_list(), {__index = function(_, key) return key end})
print(fresh[3], fresh[4], fresh.x)
local reused = {}
print(values.total(reused), values.put(reused, "a", 1), show(reused))
reused = {1, 2}
print(values.total(reused), values.mean(reused))
for i in pairs(reused) do reused[i] = "changed" end
print(show(reused))

-- A metatable that only labels a table is kept.
local label = {kind = "array"}
setmetatable(values.shop().items, label)
collectgarbage()
print(getmetatable(values.shop().items) == label, #values.shop().items)
print(getmetatable(setmetatable(values.shop().items, nil)))

-- Other tables may inherit from one, however often they are read.
local defaults = values.by_name()
local heir, sum = setmetatable({}, {__index = defaults}), 0
for i = 1, 300 do
  values.put(defaults, "a", i)
  sum = sum + heir.a
end
print(sum, heir.absent, ("a b"):gsub("%a", defaults))
