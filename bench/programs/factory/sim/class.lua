-- Each class starts as a copy of its base, so a lookup takes one step.
local function construct(class, ...)
  local object = setmetatable({}, class)
  object:_init(...)
  return object
end

return function(base)
  local class = {}
  for key, value in pairs(base or {}) do class[key] = value end
  class.__index = class
  return setmetatable(class, { __call = construct })
end
