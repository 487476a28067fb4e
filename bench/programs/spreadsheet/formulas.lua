-- The parts of a formula. A value is a number, or a string that names an error.
local class = require("class")

local Formula = class("Formula") {
  collect = function() end,
}

local Constant = class("Constant", Formula) {
  init = function(self, value) self.value = value end,
  evaluate = function(self) return self.value end,
}

local Reference = class("Reference", Formula) {
  init = function(self, cell) self.cell = cell end,
  evaluate = function(self) return self.cell:get() end,
  collect = function(self, cells) cells[self.cell] = true end,
}

local OPERATORS = {
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = function(a, b) return b == 0 and "#DIV/0" or a / b end,
}

local Operation = class("Operation", Formula) {
  init = function(self, symbol, left, right)
    self.apply, self.left, self.right = OPERATORS[symbol], left, right
  end,

  evaluate = function(self)
    local a, b = self.left:evaluate(), self.right:evaluate()
    if type(a) == "string" then return a end
    if type(b) == "string" then return b end
    return self.apply(a, b)
  end,

  collect = function(self, cells)
    self.left:collect(cells)
    self.right:collect(cells)
  end,
}

-- A function of a range, which skips the cells that hold errors.
local Summary = class("Summary", Formula) {
  init = function(self, range) self.range = range end,

  evaluate = function(self)
    local numbers = {}
    for _, cell in ipairs(self.range) do
      local value = cell:get()
      if type(value) == "number" then numbers[#numbers + 1] = value end
    end
    if #numbers == 0 then return "#N/A" end
    return self:reduce(numbers)
  end,

  collect = function(self, cells)
    for _, cell in ipairs(self.range) do cells[cell] = true end
  end,
}

local Sum = class("SUM", Summary) {
  reduce = function(_, numbers)
    local total = 0
    for i = 1, #numbers do total = total + numbers[i] end
    return total
  end,
}

local Average = class("AVERAGE", Sum) {
  reduce = function(self, numbers) return Sum.reduce(self, numbers) / #numbers end,
}

local Max = class("MAX", Summary) {
  reduce = function(_, numbers) return math.max(table.unpack(numbers)) end,
}

local functions = {}
for _, cls in ipairs { Sum, Average, Max } do functions[cls.className] = cls end

return { Constant = Constant, Reference = Reference, Operation = Operation, functions = functions }
