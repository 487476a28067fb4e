local function id(...) return ... end
local mixed = { -- after the brace
  "item", -- beside an item
  -- above a key
  [10] = id( --[[ before an argument ]] 1, 2 --[[ after the last ]]),
  -- above a function
  run = function() end, -- beside a function
  --[[ two
  lines ]]
  id(3, 4), -- beside an open call
  -- at the end
}
local empty = {
  -- nothing yet
}
print(
  #mixed, -- fmt: off
  mixed[10] -- type: int
  -- before the bracket
)
print(("x"):rep(2 --[[ times ]]), #empty, select("#" --[[ count ]], ...))
