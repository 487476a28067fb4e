-- Classes declared by name: class("Name", Parent) { members }.
local function construct(cls, ...)
  local instance = setmetatable({}, cls)
  if instance.init then instance:init(...) end
  return instance
end

return function(name, parent)
  return function(members)
    members.className = name
    members.__index = members
    return setmetatable(members, { __index = parent, __call = construct })
  end
end
