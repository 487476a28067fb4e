local function grow(start, parts)
  local text = start
  for _, part in ipairs(parts) do
    text = text .. part .. "."
  end
  return text
end

local function shown(value) return type(value) == "table" and "T" or value end
local tagged = setmetatable({}, {
  __concat = function(left, right) return "(" .. shown(left) .. shown(right) .. ")" end,
})

print(grow("", { "a", 1, 2.5 }), grow(7, { 8 }))
print(grow(tagged, { "a" }), grow("s", { tagged, "b" }))
print(pcall(grow, nil, { "a" }))
print(pcall(grow, "s", { {} }))
print(#grow("", { string.rep("x", 9):rep(100, ","):byte(1, -1) }))
