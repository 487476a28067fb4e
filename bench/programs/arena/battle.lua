local Events = require("events")

Battle = Class(nil, Events)

function Battle:init(seed)
  self.seed = seed
  self.units = {}
  self.standing = { red = 0, blue = 0 }
  self:on("death", function(unit)
    self.standing[unit.team] = self.standing[unit.team] - 1
  end)
end

function Battle:roll(sides)
  self.seed = self.seed * 16807 % 2147483647
  return self.seed % sides + 1
end

function Battle:enlist(kind, team, edge)
  table.insert(self.units, kind.create(self, team, edge + self:roll(5), self:roll(20)))
  self.standing[team] = self.standing[team] + 1
end

function Battle:sweep()
  local survivors = {}
  for _, unit in ipairs(self.units) do
    if unit.alive then survivors[#survivors + 1] = unit end
  end
  self.units = survivors
end

function Battle:fight(limit)
  for _ = 1, limit do
    for _, unit in ipairs(self.units) do unit:update() end
    self:sweep()
    if self.standing.red == 0 then return "blue" end
    if self.standing.blue == 0 then return "red" end
  end
  return "draw"
end
