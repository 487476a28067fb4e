-- Plain calls: Fibonacci, Takeuchi's function, tail-recursive gcd and backtracking.
local SIZE = tonumber(arg[1]) or 8

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local function tak(x, y, z)
  if y >= x then return z end
  return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y))
end

local function gcd(a, b)
  if b == 0 then return a end
  return gcd(b, a % b)
end

local function queens(all, columns, left, right)
  if columns == all then return 1 end
  local count, free = 0, all & ~(columns | left | right)
  while free ~= 0 do
    local bit = free & -free
    free = free ~ bit
    count = count + queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1)
  end
  return count
end

for round = 1, SIZE do
  local divisors = 0
  for i = 1, 40000 do divisors = divisors + gcd(i * round, 46368) end
  print(string.format("%d %d %d %d", fib(27), tak(21, 14, 7), divisors, queens(1023, 0, 0, 0)))
end
