local Lexer = require("lexer")
local nodes = require("nodes")

local Parser = {}

function Parser:new(source)
  self.__index = self
  local parser = setmetatable({ lexer = Lexer:new(source), tokens = 0 }, self)
  parser:advance()
  return parser
end

function Parser:advance()
  local value = self.value
  self.kind, self.value = self.lexer:next()
  self.tokens = self.tokens + 1
  return value
end

function Parser:accept(kind)
  if self.kind ~= kind then return false end
  self:advance()
  return true
end

function Parser:expect(kind)
  if self.kind ~= kind then
    error(string.format("line %d: expected %s", self.lexer.line, kind))
  end
  return self:advance()
end

function Parser:list(item, separator, closer)
  local items = {}
  while not self:accept(closer) do
    items[#items + 1] = item(self)
    self:accept(separator)
  end
  return items
end

function Parser:name() return self:expect("name") end

function Parser:block()
  self:expect("{")
  return nodes.Block:new({ statements = self:list(self.expression, ";", "}") })
end

function Parser:primary()
  if self.kind == "number" then
    return nodes.Number:new({ value = self:advance() })
  elseif self:accept("(") then
    local inner = self:expression()
    self:expect(")")
    return inner
  elseif self:accept("let") then
    local name = self:name()
    self:expect("=")
    return nodes.Let:new({ name = name, value = self:expression() })
  elseif self:accept("if") then
    local node = nodes.If:new({ test = self:expression(), body = self:block() })
    if self:accept("else") then node.otherwise = self:block() end
    return node
  elseif self:accept("while") then
    return nodes.While:new({ test = self:expression(), body = self:block() })
  elseif self:accept("fn") then
    self:expect("(")
    local parameters = self:list(self.name, ",", ")")
    return nodes.Function:new({ parameters = parameters, body = self:block() })
  end
  local name = self:name()
  if self:accept("=") then
    return nodes.Assign:new({ name = name, value = self:expression() })
  end
  local node = nodes.Variable:new({ name = name })
  while self:accept("(") do
    node = nodes.Call:new({ callee = node, arguments = self:list(self.expression, ",", ")") })
  end
  return node
end

function Parser:expression(floor)
  floor = floor or 0
  local left = self:primary()
  while true do
    local operator = nodes.operators[self.kind]
    if not operator or operator.precedence <= floor then return left end
    self:advance()
    left = operator:new({ left = left, right = self:expression(operator.precedence) })
  end
end

return Parser
