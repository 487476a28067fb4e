-- Expressions over a row.
local Base = require("base")

local Column = Base:derive()
function Column:value(row) return row[self.name] end

local Literal = Base:derive()
function Literal:value(_) return self.constant end

local Binary = Base:derive()
function Binary:value(row) return self:combine(self.left:value(row), self.right:value(row)) end

local Product = Binary:derive()
function Product:combine(left, right) return left * right end

local Above = Binary:derive()
function Above:combine(left, right) return left > right end

local Differs = Binary:derive()
function Differs:combine(left, right) return left ~= right end

local Both = Binary:derive()
function Both:value(row) return self.left:value(row) and self.right:value(row) end

local terms = {}

function terms.column(name) return Column:create({ name = name }) end

local function term(value)
  return type(value) == "table" and value or Literal:create({ constant = value })
end

for name, class in pairs({ product = Product, above = Above, differs = Differs, both = Both }) do
  terms[name] = function(left, right) return class:create({ left = term(left), right = term(right) }) end
end

return terms
