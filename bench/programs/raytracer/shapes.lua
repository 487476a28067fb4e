local Object = require("object")

local EPSILON = 1e-6

local Shape = Object:extend()

function Shape:new(material)
  self.material = material
  self.hits = 0
end

function Shape:blocks(origin, direction, limit)
  local distance = self:intersect(origin, direction)
  return distance ~= nil and distance < limit
end

local Sphere = Shape:extend()

function Sphere:new(centre, radius, material)
  Sphere.super.new(self, material)
  self.centre = centre
  self.radius = radius
end

function Sphere:intersect(origin, direction)
  local offset = self.centre - origin
  local along = offset:dot(direction)
  if along < 0 then return nil end
  local depth = self.radius * self.radius - (offset:dot(offset) - along * along)
  if depth < 0 then return nil end
  local distance = along - math.sqrt(depth)
  if distance > EPSILON then return distance end
end

function Sphere:normal_at(point)
  return (point - self.centre):unit()
end

local Plane = Shape:extend()

function Plane:new(normal, offset, material)
  Plane.super.new(self, material)
  self.normal = normal
  self.offset = offset
end

function Plane:intersect(origin, direction)
  local slope = self.normal:dot(direction)
  if slope >= 0 then return nil end
  local distance = (self.normal:dot(origin) + self.offset) / -slope
  if distance > EPSILON then return distance end
end

function Plane:normal_at() return self.normal end

return { Sphere = Sphere, Plane = Plane }
