local class = require("class")

local Field = class("Field")

function Field:initialize(bodies, strength)
  self.bodies = bodies
  self.strength = strength
end

function Field:apply()
  for _, body in ipairs(self.bodies) do body:push(self:force_on(body)) end
end

local Gravity = class("Gravity", Field)

function Gravity:force_on(body) return 0.0, -self.strength * body.mass end

local Drag = class("Drag", Field)

function Drag:force_on(body)
  return -self.strength * body.vx, -self.strength * body.vy
end

local Contacts = class("Contacts", Field)

function Contacts:apply()
  local balls = self.bodies
  for i = 1, #balls - 1 do
    local a = balls[i]
    for j = i + 1, #balls do
      local b = balls[j]
      local dx, dy, distance = a:offset_to(b)
      local overlap = a.radius + b.radius - distance
      if overlap > 0 then
        local scale = self.strength * overlap / distance
        a:push(-dx * scale, -dy * scale)
        b:push(dx * scale, dy * scale)
      end
    end
  end
end

local Spring = class("Spring")

function Spring:initialize(a, b, stiffness)
  self.a, self.b = a, b
  self.stiffness = stiffness
  self.rest = select(3, a:offset_to(b))
end

function Spring:tension(length) return self.stiffness * (length - self.rest) end

function Spring:apply()
  local dx, dy, length = self.a:offset_to(self.b)
  local scale = self:tension(length) / length
  self.a:push(dx * scale, dy * scale)
  self.b:push(-dx * scale, -dy * scale)
end

local Rope = class("Rope", Spring)

function Rope:tension(length)
  if length < self.rest then return 0.0 end
  return Spring.tension(self, length)
end

return { Gravity = Gravity, Drag = Drag, Contacts = Contacts, Spring = Spring, Rope = Rope }
