-- Move bodies through a level of walls, frame by frame, and look around them.
local bump = require("bump")

local SIZE = tonumber(arg[1]) or 300
local WIDTH = 1000

local seed = 7
local function random()
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed / 2147483648
end

local world = bump.newWorld(64)
world:add({ kind = "wall" }, -20, -20, WIDTH + 40, 20)
world:add({ kind = "wall" }, -20, WIDTH, WIDTH + 40, 20)
world:add({ kind = "wall" }, -20, 0, 20, WIDTH)
world:add({ kind = "wall" }, WIDTH, 0, 20, WIDTH)

-- Each thing starts in a square of its own.
local bodies = {}
for square = 0, 399 do
  local x, y = square % 20 * 50 + random() * 10, square // 20 * 50 + random() * 10
  if square % 4 == 1 then
    world:add({ kind = "wall" }, x, y, 10 + random() * 25, 10 + random() * 25)
  elseif square % 8 == 2 then
    world:add({ kind = "coin" }, x, y, 8, 8)
  elseif square % 4 == 3 then
    local kind = square % 3 == 0 and "ball" or "walker"
    local body = { kind = kind, x = x, y = y, dx = random() * 12 - 6, dy = random() * 12 - 6 }
    bodies[#bodies + 1] = body
    world:add(body, x, y, 12 + random() * 4, 12 + random() * 4)
  end
end

local function response(body, other)
  if other.kind == "coin" then return "cross" end
  return body.kind == "ball" and "bounce" or "slide"
end

local hits, seen = 0, 0
for frame = 1, SIZE do
  for _, body in ipairs(bodies) do
    local x, y, collisions, count = world:move(body, body.x + body.dx, body.y + body.dy, response)
    body.x, body.y = x, y
    for i = 1, count do
      local collision = collisions[i]
      if collision.type ~= "cross" then
        if collision.normal.x ~= 0 then body.dx = -body.dx else body.dy = -body.dy end
      end
    end
    hits = hits + count
  end
  for i = 1, 5 do
    local body = bodies[(frame * 5 + i) % #bodies + 1]
    local _, near = world:queryRect(body.x - 50, body.y - 50, 100, 100)
    local _, ahead = world:querySegment(body.x, body.y, body.x + body.dx * 30, body.y + body.dy * 30)
    seen = seen + near + ahead
  end
end

local total = 0
for _, body in ipairs(bodies) do total = total + body.x + body.y end
print(hits, seen, string.format("%.3f", total))
