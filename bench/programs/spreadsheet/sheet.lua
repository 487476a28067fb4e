-- Cells that are marked stale by an edit, and computed again when read.
local class = require("class")
local read = require("reader")

local Cell = class("Cell") {
  value = 0,
  stale = false,

  init = function(self, sheet)
    self.sheet = sheet
    self.sources, self.dependents = {}, {}
  end,

  assign = function(self, formula)
    for source in pairs(self.sources) do source.dependents[self] = nil end
    self.formula, self.sources = formula, {}
    formula:collect(self.sources)
    for source in pairs(self.sources) do source.dependents[self] = true end
    self:invalidate()
  end,

  invalidate = function(self)
    self.stale = true
    for dependent in pairs(self.dependents) do
      if not dependent.stale then dependent:invalidate() end
    end
  end,

  get = function(self)
    if self.stale then
      self.value = self.formula:evaluate()
      self.stale = false
      self.sheet.computed = self.sheet.computed + 1
    end
    return self.value
  end,

  display = function(self)
    local value = self:get()
    return string.format(type(value) == "number" and "%12.2f" or "%12s", value)
  end,
}

return class("Sheet") {
  init = function(self)
    self.cells, self.history, self.computed = {}, {}, 0
  end,

  cell = function(self, address)
    if not self.cells[address] then self.cells[address] = Cell(self) end
    return self.cells[address]
  end,

  range = function(self, column, first, last)
    local cells = {}
    for row = first, last do table.insert(cells, self:cell(column .. row)) end
    return cells
  end,

  set = function(self, address, text)
    local cell = self:cell(address)
    if cell.formula then table.insert(self.history, { cell = cell, formula = cell.formula }) end
    cell:assign(read(self, text))
  end,

  undo = function(self)
    local edit = table.remove(self.history)
    if edit then edit.cell:assign(edit.formula) end
  end,

  line = function(self, row)
    local parts = {}
    for column in ("ABCDEF"):gmatch(".") do
      table.insert(parts, self:cell(column .. row):display())
    end
    return table.concat(parts)
  end,
}
