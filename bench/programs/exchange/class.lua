-- Classes in the style of middleclass: instances look in a dictionary of methods.
local function class(name, parent)
  local methods = { name = name }
  methods.__index = methods
  local result = { methods = methods }
  if parent then setmetatable(methods, parent.methods) end

  function result:new(...)
    local instance = setmetatable({}, self.methods)
    instance:initialize(...)
    return instance
  end

  return setmetatable(result, { __index = methods, __newindex = methods })
end

return class
