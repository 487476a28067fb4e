-- Classes with any number of parents, searched from left to right.
return function(...)
  local parents = { ... }
  local class = {}
  class.__index = class

  function class.new(...)
    local object = setmetatable({}, class)
    object:init(...)
    return object
  end

  return setmetatable(class, {
    __index = function(_, key)
      for _, parent in ipairs(parents) do
        local value = parent[key]
        if value ~= nil then
          class[key] = value -- Search only once.
          return value
        end
      end
    end,
  })
end
