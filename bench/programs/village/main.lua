-- Villagers gather, eat and sleep, each steered by a behaviour tree.
local bt = require("behaviour")
local entities = require("entities")

local SIZE = tonumber(arg[1]) or 6000

local seed = 11
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function eat(villager)
  villager:add("berries", -1)
  villager.needs.hunger = 0
  villager.meals = villager.meals + 1
  return true
end

local function sleep(villager)
  villager.needs.fatigue = 0
  return true
end

local function fetch(kind, item, amount)
  return bt.Sequence.new {
    bt.Visit.new(kind),
    bt.Task.new(3 * amount, function(v) return v.target:transfer(v, item, amount) end),
  }
end

local function brain(item)
  return bt.Priority.new {
    bt.Sequence.new {
      bt.Condition.new(function(v) return v.needs.fatigue > 90 end),
      bt.Visit.new("house"),
      bt.Task.new(20, sleep),
    },
    bt.Sequence.new {
      bt.Condition.new(function(v) return v.needs.hunger > 60 end),
      bt.Selector.new {
        bt.Condition.new(function(v) return v:count("berries") > 0 end),
        fetch("house", "berries", 1),
        fetch("berries", "berries", 2),
      },
      bt.Task.new(4, eat),
    },
    bt.Sequence.new {
      fetch(item, item, 3),
      bt.Visit.new("house"),
      bt.Task.new(2, function(v) return v:transfer(v.target, item, 10) end),
    },
  }
end

local ITEMS = { "berries", "wood", "stone" }
local sites, world, villagers = { house = {} }, {}, {}

local function spawn(group, entity)
  table.insert(group, entity)
  table.insert(world, entity)
end

for _ = 1, 4 do spawn(sites.house, entities.Building.new(random(100), random(100))) end
for _, item in ipairs(ITEMS) do
  sites[item] = {}
  for _ = 1, 8 do spawn(sites[item], entities.Resource.new(random(100), random(100), item)) end
  for _ = 1, 10 do
    spawn(villagers, entities.Villager.new(random(100), random(100), 1 + random(8) / 8, sites, brain(item)))
  end
end

for _ = 1, SIZE do
  for _, entity in ipairs(world) do entity:update(0.25) end
end

for number, house in ipairs(sites.house) do
  for _, item in ipairs(ITEMS) do print(("house %d: %d %s"):format(number, house:count(item), item)) end
end
for _, villager in ipairs(villagers) do
  print(("%d meals, walked %.1f"):format(villager.meals, villager.walked))
end
