-- class(name, parent): instances look in a method table that chains to the parent's.
local function instantiate(class, ...)
  local instance = setmetatable({}, class.methods)
  instance:initialize(...)
  return instance
end

return function(name, parent)
  local methods = {}
  methods.__index = methods
  local class = { name = name, methods = methods, new = instantiate }
  methods.class = class
  if parent then setmetatable(methods, parent.methods) end
  return setmetatable(class, { __index = methods, __newindex = methods })
end
