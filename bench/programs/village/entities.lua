local class = require("class")

local Located = class()

function Located:distanceTo(other)
  local dx, dy = other.x - self.x, other.y - self.y
  return math.sqrt(dx * dx + dy * dy)
end

function Located:nearest(sites)
  local best, least = nil, math.huge
  for _, site in ipairs(sites) do
    if site:isOpen() then
      local distance = self:distanceTo(site)
      if distance < least then best, least = site, distance end
    end
  end
  return best
end

local Inventory = class()

function Inventory:count(item)
  return self.items[item] or 0
end

function Inventory:add(item, amount)
  self.items[item] = self:count(item) + amount
end

function Inventory:transfer(other, item, wanted)
  local amount = math.min(wanted, self:count(item))
  self:add(item, -amount)
  other:add(item, amount)
  return amount > 0
end

local Building = class(Located, Inventory)

function Building:init(x, y)
  self.x, self.y, self.items = x, y, {}
end

function Building:isOpen() return true end

function Building:update() end

local Resource = class(Building)

function Resource:init(x, y, item)
  Building.init(self, x, y)
  self.item, self.growth = item, 0
end

function Resource:isOpen()
  return self:count(self.item) > 0
end

function Resource:update(dt)
  self.growth = self.growth + dt
  if self.growth >= 4 then
    self.growth = 0
    if self:count(self.item) < 12 then self:add(self.item, 1) end
  end
end

local Villager = class(Located, Inventory)

function Villager:init(x, y, speed, sites, brain)
  self.x, self.y, self.items = x, y, {}
  self.speed, self.sites, self.brain = speed, sites, brain
  self.needs = { hunger = 0, fatigue = 0 }
  self.meals, self.walked = 0, 0
end

function Villager:approach(place)
  local distance = self:distanceTo(place)
  if distance <= self.speed then return true end
  self.x = self.x + (place.x - self.x) / distance * self.speed
  self.y = self.y + (place.y - self.y) / distance * self.speed
  self.walked = self.walked + self.speed
  return false
end

function Villager:update(dt)
  local needs = self.needs
  needs.hunger = math.min(100, needs.hunger + dt)
  needs.fatigue = math.min(100, needs.fatigue + dt * self.speed / 2)
  self.brain:tick(self)
end

return { Building = Building, Resource = Resource, Villager = Villager }
