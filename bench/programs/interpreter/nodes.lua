-- Prototypes: Node:new() makes both subclasses and instances.
local Scope = require("scope")

local Node = {}

function Node:new(object)
  object = object or {}
  self.__index = self
  return setmetatable(object, self)
end

function Node:holds(scope) return self:evaluate(scope) ~= 0 end

local Number = Node:new()
function Number:evaluate() return self.value end

local Variable = Node:new()
function Variable:evaluate(scope) return scope:get(self.name) end

local Binary = Node:new()
function Binary:evaluate(scope)
  return self:apply(self.left:evaluate(scope), self.right:evaluate(scope))
end

local Add = Binary:new({ precedence = 2 })
function Add:apply(a, b) return a + b end
local Subtract = Binary:new({ precedence = 2 })
function Subtract:apply(a, b) return a - b end
local Multiply = Binary:new({ precedence = 3 })
function Multiply:apply(a, b) return a * b end
local Remainder = Binary:new({ precedence = 3 })
function Remainder:apply(a, b) return a % b end
local Less = Binary:new({ precedence = 1 })
function Less:apply(a, b) return a < b and 1 or 0 end
local Equal = Binary:new({ precedence = 1 })
function Equal:apply(a, b) return a == b and 1 or 0 end

local Assign = Node:new()
function Assign:evaluate(scope)
  local value = self.value:evaluate(scope)
  self:bind(scope, value)
  return value
end
function Assign:bind(scope, value) scope:set(self.name, value) end

local Let = Assign:new()
function Let:bind(scope, value) scope:define(self.name, value) end

local Block = Node:new()
function Block:evaluate(scope)
  local value = 0
  for _, statement in ipairs(self.statements) do value = statement:evaluate(scope) end
  return value
end

local If = Node:new()
function If:evaluate(scope)
  if self.test:holds(scope) then return self.body:evaluate(scope) end
  return self.otherwise and self.otherwise:evaluate(scope) or 0
end

local While = Node:new()
function While:evaluate(scope)
  while self.test:holds(scope) do self.body:evaluate(scope) end
  return 0
end

local Function = Node:new()
function Function:evaluate(scope) return { definition = self, scope = scope } end

local Call = Node:new()
function Call:evaluate(scope)
  local closure = self.callee:evaluate(scope)
  local inner = Scope:new(closure.scope)
  for i, name in ipairs(closure.definition.parameters) do
    inner:define(name, self.arguments[i]:evaluate(scope))
  end
  return closure.definition.body:evaluate(inner)
end

return {
  Number = Number, Variable = Variable, Assign = Assign, Let = Let, Block = Block,
  If = If, While = While, Function = Function, Call = Call,
  operators = {
    ["+"] = Add, ["-"] = Subtract, ["*"] = Multiply, ["%"] = Remainder,
    ["<"] = Less, ["=="] = Equal,
  },
}
