-- Simulate a hanging cloth and a box of colliding balls.
local World = require("world")
local bodies = require("bodies")
local forces = require("forces")

local SIZE = tonumber(arg[1]) or 500

local function hang_cloth(world, width)
  local above = {}
  for row = 1, width do
    local left
    for column = 1, width do
      local kind = (row == 1 and column % 3 == 1) and bodies.Anchor or bodies.Body
      local knot = world:add_body(kind:new(column * 0.5 + row * 0.1, 20 - row * 0.5, 0.2))
      if left then world:add_force(forces.Spring:new(left, knot, 60.0)) end
      if above[column] then world:add_force(forces.Rope:new(above[column], knot, 90.0)) end
      left, above[column] = knot, knot
    end
  end
end

local function drop_balls(world, count)
  local balls = {}
  for i = 1, count do
    balls[i] = world:add_body(bodies.Ball:new(i * 37 % 100 / 10, 1 + i * 0.3, 0.3 + i % 3 * 0.1))
  end
  world:add_force(forces.Contacts:new(balls, 400.0))
  return balls
end

local world = World:new(0.005)
hang_cloth(world, 10)
local balls = drop_balls(world, 20)
world:add_force(forces.Gravity:new(world.bodies, 9.81))
world:add_force(forces.Drag:new(world.bodies, 0.02))

for _ = 1, 5 do
  for _ = 1, SIZE do world:step() end
  print(world:summary())
end
local bounces = 0
for _, ball in ipairs(balls) do bounces = bounces + ball.bounces end
print("bounces " .. bounces)
