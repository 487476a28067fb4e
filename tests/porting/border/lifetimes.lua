local values = require "values"

local function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end

local by_key, by_value = setmetatable({}, {__mode = "k"}), setmetatable({}, {__mode = "v"})
local function remember()
  for i, make in ipairs {values.words, values.by_name, values.numbers_seen, values.item} do
    local made = make()
    by_key[made], by_value[i] = {made}, made
  end
  by_key[values.shop().place], by_key[values.total] = "place", "function"
  by_key[values.fresh_list()], by_key[values.adder(1)] = "dead", "dead"
  by_key[values.Vector(1, 2)] = "dead"
end
remember()
collectgarbage()
print(count(by_key), count(by_value), by_key[values.shop().place], by_key[values.total])
values.forget()
collectgarbage()
print(count(by_key), count(by_value))

local function attach()
  values.shop().extra = setmetatable({}, {__gc = function() print "finalized" end})
end
attach()
collectgarbage()
print "held"
values.shop().extra = "é"
collectgarbage()
print "dropped"
