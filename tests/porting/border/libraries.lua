local values, show = require "values", require "show"
local dkjson, inspect, MessagePack = require "dkjson", require "inspect", require "MessagePack"
local luaunit, tablex, pretty = require "luaunit", require "pl.tablex", require "pl.pretty"

local shop = values.shop()
local subjects = {
  shop, values.list(3), values.list(0), values.words(), values.flags(), values.by_name(),
  values.by_number(), values.numbers_seen(), values.Square:new(2), values.Vector(1, 2.5),
}
for _, subject in ipairs(subjects) do
  print(show(dkjson.decode(dkjson.encode(subject))))
  print(show(MessagePack.unpack(MessagePack.pack(subject))))
  print(inspect(subject))
  print(show(pretty.read(pretty.write(setmetatable(tablex.copy(subject), nil)))))
  local copy = tablex.deepcopy(subject)
  luaunit.assertEquals(subject, copy)
  luaunit.assertItemsEquals(subject, copy)
  assert(not rawequal(subject, copy))
  print(tablex.deepcompare(copy, subject), tablex.size(subject), tablex.deepcompare(subject, shop))
  print((pcall(luaunit.assertEquals, subject, shop)))
end
print(luaunit.prettystr(shop))
print(dkjson.encode(values.words()), #MessagePack.pack(shop))

local items = dkjson.decode '[{"name": "\\u00e9", "count": 1, "sold": false}]'
print(values.names(items), dkjson.encode(items, {keyorder = {"name", "count", "sold"}}))
local empty = dkjson.decode "{}"
values.put(empty, "a", nil)
print(dkjson.encode(empty), values.total(MessagePack.unpack(MessagePack.pack {1, 2})))
