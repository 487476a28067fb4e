-- A record has no values for a parameter that a function leaves unnamed.
local function always() return true end
local function is_coin(item) return item.kind == "coin" end

local function count(items, accept)
  local total = 0
  for item in pairs(items) do
    if accept(item) then total = total + 1 end
  end
  return total
end

local coin = { kind = "coin" }
local things = setmetatable({ [coin] = true, wall = true }, { __mode = "k" })
print(count(things, is_coin), count(setmetatable({ 1, 2 }, { __mode = "k" }), always))
