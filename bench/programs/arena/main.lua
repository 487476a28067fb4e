-- Fight turn-based battles between units with effects and event handlers.
require("class")
require("effects")
require("units")
require("battle")

local SIZE = tonumber(arg[1]) or 220
local ROSTER = { Unit, Knight, Archer, Mage, Unit, Healer }

local tally = {}
local function count(key, amount) tally[key] = (tally[key] or 0) + (amount or 1) end

for seed = 1, SIZE do
  local battle = Battle.create(seed * 7919)
  battle:on("move", function() count("moves") end)
  battle:on("damage", function(_, damage, kind) count(kind, damage) end)
  battle:on("death", function(unit) count(unit.team .. " losses") end)
  for _ = 1, 12 do
    battle:enlist(ROSTER[battle:roll(#ROSTER)], "red", 0)
    battle:enlist(ROSTER[battle:roll(#ROSTER)], "blue", 20)
  end
  count("won by " .. battle:fight(200))
end

local keys = {}
for key in pairs(tally) do keys[#keys + 1] = key end
table.sort(keys)
for _, key in ipairs(keys) do print(key .. ": " .. tally[key]) end
