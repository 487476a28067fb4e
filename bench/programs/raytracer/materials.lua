local Object = require("object")

local Matte = Object:extend()
Matte.reflectance = 0.0

function Matte:new(colour) self.colour = colour end
function Matte:colour_at() return self.colour end

function Matte:shade(point, normal, to_light)
  return self:colour_at(point) * normal:dot(to_light)
end

local Glossy = Matte:extend()

function Glossy:new(colour, reflectance)
  Glossy.super.new(self, colour)
  self.reflectance = reflectance
end

function Glossy:shade(point, normal, to_light, direction)
  local diffuse = Glossy.super.shade(self, point, normal, to_light)
  local glint = math.max(0.0, direction:reflect(normal):dot(to_light))
  return diffuse + self.colour * glint ^ 20
end

local Chequered = Matte:extend()
Chequered.reflectance = 0.25

function Chequered:new(colour, other)
  Chequered.super.new(self, colour)
  self.other = other
end

function Chequered:colour_at(point)
  local square = math.floor(point.x) + math.floor(point.z)
  return square % 2 == 0 and self.colour or self.other
end

return { Matte = Matte, Glossy = Glossy, Chequered = Chequered }
