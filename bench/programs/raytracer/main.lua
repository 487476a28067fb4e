-- Trace spheres on a chequered floor, with shadows and reflections.
local Scene = require("scene")
local materials = require("materials")
local shapes = require("shapes")
local vector = require("vector")

local SIZE = tonumber(arg[1]) or 180

local scene = Scene()
local floor = materials.Chequered(vector(0.9, 0.9, 0.9), vector(0.1, 0.1, 0.1))
scene:add(shapes.Plane(vector(0.0, 1.0, 0.0), 1.0, floor))
for i = 1, 5 do
  local colour = vector(i / 5, 0.5, 1 - i / 5)
  local material = i % 2 == 1 and materials.Glossy(colour, 0.5) or materials.Matte(colour)
  scene:add(shapes.Sphere(vector(1.4 * (i - 3), 0.0, 4.0 + i % 3), 0.8, material))
end
scene:light(vector(-4.0, 5.0, 0.0), vector(0.7, 0.6, 0.5))
scene:light(vector(5.0, 3.0, 1.0), vector(0.3, 0.4, 0.5))

local function level(channel) return math.min(255, math.floor(channel * 255)) end

local eye = vector(0.0, 0.5, -1.0)
local checksum = 0
for row = 0, SIZE - 1 do
  for column = 0, SIZE - 1 do
    local direction = vector(column / SIZE - 0.5, 0.4 - row / SIZE, 1.0):unit()
    local colour = scene:trace(eye, direction, 3)
    checksum = (checksum * 31 + level(colour.x) + level(colour.y) + level(colour.z)) % 1000003
  end
end
print(("rays %d checksum %d"):format(scene.rays, checksum))
for _, shape in ipairs(scene.shapes) do print(shape.hits) end
