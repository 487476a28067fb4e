local class = require("class")

local World = class("World")

function World:initialize(dt)
  self.dt = dt
  self.time = 0.0
  self.bodies = {}
  self.forces = {}
end

function World:add_body(body)
  self.bodies[#self.bodies + 1] = body
  return body
end

function World:add_force(force)
  self.forces[#self.forces + 1] = force
end

function World:step()
  for _, force in ipairs(self.forces) do force:apply() end
  for _, body in ipairs(self.bodies) do body:integrate(self.dt) end
  self.time = self.time + self.dt
end

function World:summary()
  local energy, mass, height = 0.0, 0.0, 0.0
  for _, body in ipairs(self.bodies) do
    energy = energy + body:energy()
    mass = mass + body.mass
    height = height + body.y * body.mass
  end
  return string.format("time %.2f energy %.6f height %.6f", self.time, energy, height / mass)
end

return World
