-- The root class. A class makes its subclasses, and `new` calls `initialize`.
local Object = { name = "Object" }
Object.__index = Object

function Object:subclass(name)
  local class = { name = name, parent = self }
  class.__index = class
  return setmetatable(class, self)
end

function Object:new(...)
  local instance = setmetatable({}, self)
  instance:initialize(...)
  return instance
end

function Object:initialize() end

return Object
