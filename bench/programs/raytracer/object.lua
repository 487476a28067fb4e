-- Classes made with Base:extend() and instances made by calling the class.
local Object = {}
Object.__index = Object

function Object:new() end

function Object:extend()
  local class = {}
  for key, value in pairs(self) do
    if key:sub(1, 2) == "__" then class[key] = value end
  end
  class.__index = class
  class.super = self
  return setmetatable(class, self)
end

function Object:__call(...)
  local instance = setmetatable({}, self)
  instance:new(...)
  return instance
end

return Object
