-- Quicksort and merge sort written out, and table.sort with and without a comparator.
local SIZE = tonumber(arg[1]) or 80000

local seed = 1
local function numbers(n)
  local items = {}
  for i = 1, n do
    seed = seed * 16807 % 2147483647
    items[i] = seed % 1000000
  end
  return items
end

local function quicksort(items, low, high)
  if low >= high then return end
  local pivot, i, j = items[(low + high) // 2], low, high
  while i <= j do
    while items[i] < pivot do i = i + 1 end
    while items[j] > pivot do j = j - 1 end
    if i <= j then
      items[i], items[j] = items[j], items[i]
      i, j = i + 1, j - 1
    end
  end
  quicksort(items, low, j)
  quicksort(items, i, high)
end

local function merge_sort(items)
  if #items < 2 then return items end
  local middle = #items // 2
  local left = merge_sort(table.move(items, 1, middle, 1, {}))
  local right = merge_sort(table.move(items, middle + 1, #items, 1, {}))
  local merged, i, j = {}, 1, 1
  while i <= #left and j <= #right do
    if right[j] < left[i] then
      merged[#merged + 1], j = right[j], j + 1
    else
      merged[#merged + 1], i = left[i], i + 1
    end
  end
  table.move(left, i, #left, #merged + 1, merged)
  return table.move(right, j, #right, #merged + 1, merged)
end

local function checksum(items)
  local sum = 0
  for _, item in ipairs(items) do sum = (sum * 31 + item) % 1000003 end
  return sum
end

local items = numbers(SIZE)
quicksort(items, 1, #items)
print(checksum(items))

print(checksum(merge_sort(numbers(SIZE))))

items = numbers(SIZE)
table.sort(items)
print(checksum(items))

local players = {}
for i, n in ipairs(numbers(SIZE // 2)) do
  players[i] = { name = "player" .. i, score = n % 1000 }
end
table.sort(players, function(a, b)
  if a.score ~= b.score then return a.score > b.score end
  return a.name < b.name
end)
print(players[1].name .. " " .. players[#players].name)
