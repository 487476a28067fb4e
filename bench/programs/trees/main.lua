-- Allocate and drop many small tables: binary trees, and linked lists of pairs.
local SIZE = tonumber(arg[1]) or 50

local function build(depth)
  if depth == 0 then return { value = 1 } end
  return { value = depth, left = build(depth - 1), right = build(depth - 1) }
end

local function total(tree)
  if not tree.left then return tree.value end
  return tree.value + total(tree.left) + total(tree.right)
end

local function reverse(list)
  local reversed
  while list do
    reversed, list = { list[1], reversed }, list[2]
  end
  return reversed
end

local lasting, sum = build(14), 0
for round = 1, SIZE do
  sum = sum + total(build(8 + round % 7))
  local list
  for i = 1, 5000 do list = { i + round, list } end
  sum = sum + reverse(list)[1]
end
print(sum + total(lasting))
