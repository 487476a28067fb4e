local ZERO <const> = 0
local zero, proven = 0, -0.0
print(proven - 0, proven - ZERO, proven - (1 - 1), proven - zero, proven - 0.0)

local logged = setmetatable({}, { __sub = function(_, right) return right end })
for _, value in ipairs({ -0.0, 3, "4", logged }) do
  print(value - 0, value - zero)
end
print(pcall(function(missing) return missing - 0 end))
