-- Turns the text of a formula into a tree, with a stack of pending operators.
local formulas = require("formulas")

local PRECEDENCE = { ["("] = 0, ["+"] = 1, ["-"] = 1, ["*"] = 2, ["/"] = 2 }

local function operand(sheet, word)
  local name, column, first, last = word:match("^(%u+)%((%u)(%d+):%u(%d+)%)$")
  if name then
    return formulas.functions[name](sheet:range(column, tonumber(first), tonumber(last)))
  end
  local number = tonumber(word)
  return number and formulas.Constant(number) or formulas.Reference(sheet:cell(word))
end

return function(sheet, text)
  local output, pending = {}, {}

  local function unwind(level)
    while #pending > 0 and PRECEDENCE[pending[#pending]] >= level do
      local right = table.remove(output)
      local left = table.remove(output)
      table.insert(output, formulas.Operation(table.remove(pending), left, right))
    end
  end

  for word in text:gmatch("%S+") do
    if word == ")" then
      unwind(1)
      table.remove(pending)
    elseif PRECEDENCE[word] then
      if word ~= "(" then unwind(PRECEDENCE[word]) end
      table.insert(pending, word)
    else
      table.insert(output, operand(sheet, word))
    end
  end
  unwind(1)
  return output[1]
end
