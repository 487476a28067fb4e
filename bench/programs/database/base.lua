local Base = {}
Base.__index = Base

function Base:derive()
  local class = setmetatable({}, self)
  class.__index = class
  return class
end

function Base:create(fields) return setmetatable(fields or {}, self) end

return Base
