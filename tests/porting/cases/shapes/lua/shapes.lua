-- Plane figures.

local Shape = {}
Shape.__index = Shape

function Shape:describe() return self.name .. " of area " .. self:area() end

local Square = setmetatable({ name = "square" }, Shape)
Square.__index = Square

function Square.new(side) return setmetatable({ side = side }, Square) end

function Square:area() return self.side * self.side end

local Box = setmetatable({ name = "box" }, Shape)
Box.__index = Box

function Box.new(width, height)
  return setmetatable({ width = width, height = height or 1 }, Box)
end

-- A box with a hole has less.
function Box:area()
  local area = self.width * self.height
  if self.hole then area = area - self.hole:area() end
  return area
end

return { Square = Square, Box = Box }
