Effect = Class()

function Effect:init(turns, power)
  self.turns = turns
  self.power = power
end

function Effect:tick() self.turns = self.turns - 1 end
function Effect:absorb(damage) return damage end

Burn = Class(Effect)

function Burn:tick(unit)
  Effect.tick(self)
  unit:hurt(self.power, "fire")
end

Shield = Class(Effect)

function Shield:absorb(damage) return math.max(0, damage - self.power) end
