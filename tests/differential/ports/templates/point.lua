-- A value with operators.
local Point = {}
Point.__index = Point

function Point.new(x, y) return setmetatable({ x = x or 0, y = y or 0 }, Point) end

function Point.__add(a, b) return Point.new((a.x + b.x) % 512, (a.y + b.y) % 512) end

function Point.__mul(a, factor) return Point.new(a.x * factor % 97, a.y * factor % 97) end

function Point.__unm(a) return Point.new(-a.x, -a.y) end

function Point.__eq(a, b) return a.x == b.x and a.y == b.y end

function Point.__lt(a, b) return a.x < b.x end

function Point.__le(a, b) return a.x <= b.x end

function Point:__tostring() return "(" .. self.x .. ", " .. self.y .. ")" end

function Point:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end

function Point:parts() return self.x, self.y end

return Point
