local class = require("class")

local Body = class("Body")

function Body:initialize(x, y, mass)
  self.x, self.y = x, y
  self.vx, self.vy = 0.0, 0.0
  self.fx, self.fy = 0.0, 0.0
  self.mass = mass
end

function Body:push(fx, fy)
  self.fx = self.fx + fx
  self.fy = self.fy + fy
end

function Body:integrate(dt)
  self.vx = self.vx + self.fx / self.mass * dt
  self.vy = self.vy + self.fy / self.mass * dt
  self.x = self.x + self.vx * dt
  self.y = self.y + self.vy * dt
  self.fx, self.fy = 0.0, 0.0
end

function Body:offset_to(other)
  local dx, dy = other.x - self.x, other.y - self.y
  return dx, dy, math.sqrt(dx * dx + dy * dy)
end

function Body:energy()
  return 0.5 * self.mass * (self.vx * self.vx + self.vy * self.vy)
end

local Anchor = class("Anchor", Body)

function Anchor:integrate()
  self.fx, self.fy = 0.0, 0.0
end

local Ball = class("Ball", Body)
Ball.restitution = 0.8

function Ball:initialize(x, y, radius)
  Body.initialize(self, x, y, radius * radius * 4)
  self.radius = radius
  self.bounces = 0
end

function Ball:integrate(dt)
  Body.integrate(self, dt)
  if self.y < self.radius and self.vy < 0 then
    self.vy = -self.vy * self.restitution
    self.bounces = self.bounces + 1
  end
  if (self.x < 0 and self.vx < 0) or (self.x > 10 and self.vx > 0) then
    self.vx = -self.vx * self.restitution
    self.bounces = self.bounces + 1
  end
end

return { Body = Body, Anchor = Anchor, Ball = Ball }
