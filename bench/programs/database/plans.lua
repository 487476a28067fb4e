-- A query is a chain of operators. Each one's `rows` gives an iterator.
local Base = require("base")

local Plan = Base:derive()

function Plan:all()
  local rows = {}
  for row in self:rows() do rows[#rows + 1] = row end
  return rows
end

local function each(list)
  local position = 0
  return function()
    position = position + 1
    return list[position]
  end
end

local function copy(row)
  local result = {}
  for name, value in pairs(row) do result[name] = value end
  return result
end

local Scan = Plan:derive()
function Scan:rows() return each(self.stored) end

local Filter = Plan:derive()
function Filter:rows()
  local source = self.source:rows()
  return function()
    for row in source do
      if self.condition:value(row) then return row end
    end
  end
end

-- Gives one row for each of its source's.
local Mapping = Plan:derive()
function Mapping:rows()
  local source = self.source:rows()
  return function()
    local row = source()
    return row and self:convert(row)
  end
end

local Extend = Mapping:derive()
function Extend:convert(row)
  local result = copy(row)
  result[self.name] = self.term:value(row)
  return result
end

local Join = Mapping:derive()
function Join:rows()
  self.index = {}
  for row in self.other:rows() do self.index[row[self.key]] = row end
  return Mapping.rows(self)
end

function Join:convert(row)
  local result = copy(row)
  for name, value in pairs(self.index[row[self.key]]) do result[name] = value end
  return result
end

local Group = Plan:derive()
function Group:rows()
  local groups, keys = {}, {}
  for row in self.source:rows() do
    local key = row[self.key]
    local totals = groups[key]
    if not totals then
      totals = {}
      for i, output in ipairs(self.outputs) do totals[i] = output.kind:create() end
      groups[key] = totals
      table.insert(keys, key)
    end
    for i, output in ipairs(self.outputs) do totals[i]:add(row[output.of]) end
  end
  local rows = {}
  for _, key in ipairs(keys) do
    local row = { [self.key] = key }
    for i, output in ipairs(self.outputs) do row[output.name] = groups[key][i].result end
    table.insert(rows, row)
  end
  return each(rows)
end

local Top = Plan:derive()
function Top:rows()
  local rows, first, second = self.source:all(), self.first, self.second
  table.sort(rows, function(a, b)
    if a[first] ~= b[first] then return a[first] > b[first] end
    return a[second] > b[second]
  end)
  return each(table.move(rows, 1, math.min(self.count, #rows), 1, {}))
end

function Plan:where(condition) return Filter:create({ source = self, condition = condition }) end
function Plan:with(name, term) return Extend:create({ source = self, name = name, term = term }) end
function Plan:join(other, key) return Join:create({ source = self, other = other, key = key }) end
function Plan:group(key, outputs) return Group:create({ source = self, key = key, outputs = outputs }) end

function Plan:top(count, first, second)
  return Top:create({ source = self, count = count, first = first, second = second })
end

return function(rows) return Scan:create({ stored = rows }) end
