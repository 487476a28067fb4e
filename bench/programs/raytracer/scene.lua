local Object = require("object")
local vector = require("vector")

local SKY = vector(0.1, 0.15, 0.3)
local AMBIENT = vector(0.05, 0.05, 0.05)

local Scene = Object:extend()

function Scene:new()
  self.shapes = {}
  self.lights = {}
  self.rays = 0
end

function Scene:add(shape) table.insert(self.shapes, shape) end

function Scene:light(position, colour)
  table.insert(self.lights, { position = position, colour = colour })
end

function Scene:nearest(origin, direction)
  local found, least = nil, math.huge
  for _, shape in ipairs(self.shapes) do
    local distance = shape:intersect(origin, direction)
    if distance and distance < least then found, least = shape, distance end
  end
  return found, least
end

function Scene:shadowed(origin, direction, limit)
  for _, shape in ipairs(self.shapes) do
    if shape:blocks(origin, direction, limit) then return true end
  end
  return false
end

function Scene:trace(origin, direction, bounces)
  self.rays = self.rays + 1
  local shape, distance = self:nearest(origin, direction)
  if not shape then return SKY end
  shape.hits = shape.hits + 1
  local point = origin + direction * distance
  local normal, material = shape:normal_at(point), shape.material
  local colour = AMBIENT
  for _, light in ipairs(self.lights) do
    local offset = light.position - point
    local to_light = offset:unit()
    if normal:dot(to_light) > 0 and not self:shadowed(point, to_light, offset:length()) then
      colour = colour + material:shade(point, normal, to_light, direction):tint(light.colour)
    end
  end
  if bounces > 0 and material.reflectance > 0 then
    local mirrored = self:trace(point, direction:reflect(normal), bounces - 1)
    colour = colour + mirrored * material.reflectance
  end
  return colour
end

return Scene
