local Stack = {}
Stack.__index = Stack

local made = 0

function Stack.new()
  made = made + 1
  return setmetatable({ size = 0 }, Stack)
end

function Stack:push(item)
  self.size = self.size + 1
  self[self.size] = item
  return self
end

function Stack:sum()
  local total = 0
  for _, item in ipairs(self) do
    total = total + item
  end
  return total
end

function Stack.count()
  return made
end

return Stack
