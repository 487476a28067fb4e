local Scope = {}

function Scope:new(parent)
  self.__index = self
  return setmetatable({ parent = parent, values = {} }, self)
end

function Scope:owner(name)
  local scope = self
  while scope do
    if scope.values[name] ~= nil then return scope end
    scope = scope.parent
  end
  error("undefined variable " .. name)
end

function Scope:define(name, value) self.values[name] = value end
function Scope:get(name) return self:owner(name).values[name] end
function Scope:set(name, value) self:owner(name).values[name] = value end

return Scope
