local floor = math.floor

local function add_word(words, word, width)
  local kind = type(word)
  if kind == "string" or kind == "number" then
    table.insert(words, string.rep(" ", floor(width / 2)) .. word)
  end
end

return { add_word = add_word }
