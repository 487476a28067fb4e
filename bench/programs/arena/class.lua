-- Declares the global Class, as game code often does: Class(parent, mixin, ...).
function Class(parent, ...)
  local class = setmetatable({}, { __index = parent })
  local metatable = { __index = class }
  for _, mixin in ipairs({ ... }) do
    for name, method in pairs(mixin) do class[name] = method end
  end
  function class.create(...)
    local self = setmetatable({}, metatable)
    self:init(...)
    return self
  end
  return class
end
