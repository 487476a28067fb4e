-- Coroutines as iterators: permutations yielded from deep recursion, through a pipeline.
local SIZE = tonumber(arg[1]) or 18

local function permute(items, n)
  if n <= 1 then
    coroutine.yield(items)
  else
    for i = 1, n do
      items[n], items[i] = items[i], items[n]
      permute(items, n - 1)
      items[n], items[i] = items[i], items[n]
    end
  end
end

local function permutations(items)
  return coroutine.wrap(function() permute(items, #items) end)
end

local function map(f, source)
  return coroutine.wrap(function()
    for value in source do coroutine.yield(f(value)) end
  end)
end

local function filter(keep, source)
  return coroutine.wrap(function()
    for value in source do
      if keep(value) then coroutine.yield(value) end
    end
  end)
end

local function as_number(digits)
  local n = 0
  for _, digit in ipairs(digits) do n = n * 10 + digit end
  return n
end

for divisor = 2, SIZE + 1 do
  local count, total = 0, 0
  local numbers = map(as_number, permutations({ 1, 2, 3, 4, 5, 6, 7, 8 }))
  for n in filter(function(n) return n % divisor == 0 end, numbers) do
    count, total = count + 1, total + n
  end
  print(divisor .. " " .. count .. " " .. total)
end
