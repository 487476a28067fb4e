-- Widgets are declared as tables: options by name, children by position.
local Widget = { padding = 0 }

function Widget:extend(prototype)
  self.__index = self
  return setmetatable(prototype or {}, self)
end

function Widget:new(options)
  local widget = self:extend(options)
  if widget.init then widget:init() end
  return widget
end

-- Returns lines of exactly this width.
function Widget:render(width)
  if self.padding == 0 then return self:paint(width) end
  local margin = string.rep(" ", self.padding)
  local lines = self:paint(width - 2 * self.padding)
  for i, line in ipairs(lines) do lines[i] = margin .. line .. margin end
  return lines
end

function Widget:count()
  local total = 1
  for _, child in ipairs(self) do total = total + child:count() end
  return total
end

return Widget
