-- A mixin for objects that announce what happens to them.
local Events = {}

function Events:on(name, handler)
  self.handlers = self.handlers or {}
  self.handlers[name] = self.handlers[name] or {}
  table.insert(self.handlers[name], handler)
end

function Events:emit(name, ...)
  local handlers = self.handlers and self.handlers[name]
  if not handlers then return end
  for i = 1, #handlers do handlers[i](...) end
end

return Events
