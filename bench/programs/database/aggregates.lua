local Base = require("base")

local Count = Base:derive()
Count.result = 0
function Count:add(_) self.result = self.result + 1 end

local Sum = Count:derive()
function Sum:add(value) self.result = self.result + value end

local Largest = Base:derive()
function Largest:add(value)
  if self.result == nil or value > self.result then self.result = value end
end

local Distinct = Count:derive()
function Distinct:add(value)
  self.seen = self.seen or {}
  if not self.seen[value] then
    self.seen[value] = true
    Count.add(self, value)
  end
end

return { Count = Count, Sum = Sum, Largest = Largest, Distinct = Distinct }
