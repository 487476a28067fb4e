local function sign(n)
  if n > 0 then return 1 elseif n < 0 then return -1 end
  return 0
end

Unit = Class()
Unit.stats = { health = 40, power = 6, reach = 1 }

function Unit:init(battle, team, x, y)
  self.battle = battle
  self.team = team
  self.position = { x = x, y = y }
  self.health = self.stats.health
  self.alive = true
  self.effects = {}
end

function Unit:distance(other)
  local a, b = self.position, other.position
  return math.abs(a.x - b.x) + math.abs(a.y - b.y)
end

function Unit:wants(other) return other.team ~= self.team end

function Unit:choose()
  local best, least
  for _, other in ipairs(self.battle.units) do
    if other.alive and self:wants(other) then
      local distance = self:distance(other)
      if not best or distance < least then best, least = other, distance end
    end
  end
  return best, least
end

function Unit:approach(target)
  local position = self.position
  local dx, dy = target.position.x - position.x, target.position.y - position.y
  if math.abs(dx) > math.abs(dy) then
    position.x = position.x + sign(dx)
  else
    position.y = position.y + sign(dy)
  end
  self.battle:emit("move", self)
end

function Unit:hurt(damage, kind)
  if not self.alive then return end
  for _, effect in ipairs(self.effects) do damage = effect:absorb(damage) end
  self.health = self.health - damage
  self.battle:emit("damage", self, damage, kind)
  if self.health <= 0 then
    self.alive = false
    self.battle:emit("death", self)
  end
end

function Unit:act(target)
  target:hurt(self.stats.power + self.battle:roll(4), "steel")
end

function Unit:update()
  for i = #self.effects, 1, -1 do
    local effect = self.effects[i]
    effect:tick(self)
    if effect.turns == 0 then table.remove(self.effects, i) end
  end
  if not self.alive then return end
  local target, distance = self:choose()
  if not target then return end
  if distance <= self.stats.reach then self:act(target) else self:approach(target) end
end

Knight = Class(Unit)
Knight.stats = { health = 70, power = 7, reach = 1 }

function Knight:act(target)
  Unit.act(self, target)
  if self.battle:roll(3) == 1 then table.insert(self.effects, Shield.create(3, 2)) end
end

Archer = Class(Unit)
Archer.stats = { health = 30, power = 4, reach = 6 }

function Archer:act(target)
  if self.battle:roll(10) > 2 then target:hurt(self.stats.power, "arrow") end
end

Mage = Class(Archer)

function Mage:act(target) table.insert(target.effects, Burn.create(3, 2)) end

Healer = Class(Unit)
Healer.stats = { health = 25, power = 3, reach = 3 }

function Healer:wants(other)
  return other.team == self.team and other.health < other.stats.health
end

function Healer:act(target)
  target.health = math.min(target.stats.health, target.health + self.stats.power)
end
