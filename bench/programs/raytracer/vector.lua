local sqrt = math.sqrt

local Vector = {}
Vector.__index = Vector

local function vector(x, y, z)
  return setmetatable({ x = x, y = y, z = z }, Vector)
end

function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vector.__sub(a, b) return vector(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vector.__mul(a, k) return vector(a.x * k, a.y * k, a.z * k) end

function Vector:dot(other)
  return self.x * other.x + self.y * other.y + self.z * other.z
end

function Vector:tint(other)
  return vector(self.x * other.x, self.y * other.y, self.z * other.z)
end

function Vector:length() return sqrt(self:dot(self)) end
function Vector:unit() return self * (1 / self:length()) end

function Vector:reflect(normal)
  return self - normal * (2 * self:dot(normal))
end

return vector
