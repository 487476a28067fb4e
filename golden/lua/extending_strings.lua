-- Appending to a local works for any value that can be concatenated.
load("for _ = 1, 2 do end")()
local Rope = {}
Rope.__concat = function(left, right)
  return setmetatable({ size = left.size + #right }, Rope)
end
local function extended(start, ...)
  local whole = start
  for _, piece in ipairs({ ... }) do whole = whole .. piece .. ";" end
  return whole
end
print(extended("", "a", 1, 2.5), extended(7, 8))
print(extended(setmetatable({ size = 0 }, Rope), "ab", 3).size)
print(pcall(extended, "", {}))
local digits = ""
for i = 1, 3 do digits = digits .. i .. "," end
print(digits)
