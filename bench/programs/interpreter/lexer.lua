local Lexer = {}

local keywords = { ["if"] = true, ["else"] = true, ["while"] = true, fn = true, let = true }

local function is_digit(c) return c >= "0" and c <= "9" end
local function is_letter(c) return (c >= "a" and c <= "z") or c == "_" end

function Lexer:new(source)
  self.__index = self
  return setmetatable({ source = source, position = 1, line = 1 }, self)
end

function Lexer:peek()
  return self.source:sub(self.position, self.position)
end

function Lexer:take_while(accept)
  local start = self.position
  while accept(self:peek()) do self.position = self.position + 1 end
  return self.source:sub(start, self.position - 1)
end

function Lexer:skip_space()
  local c = self:peek()
  while c == " " or c == "\n" do
    if c == "\n" then self.line = self.line + 1 end
    self.position = self.position + 1
    c = self:peek()
  end
  return c
end

-- Returns the kind of the next token, and its value if it has one.
function Lexer:next()
  local c = self:skip_space()
  if c == "" then
    return "eof"
  elseif is_digit(c) then
    return "number", tonumber(self:take_while(is_digit))
  elseif is_letter(c) then
    local word = self:take_while(is_letter)
    if keywords[word] then return word end
    return "name", word
  end
  self.position = self.position + 1
  if c == "=" and self:peek() == "=" then
    self.position = self.position + 1
    return "=="
  end
  return c
end

return Lexer
