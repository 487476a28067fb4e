-- A sieve, a matrix product and an edit distance, all on plain arrays.
local SIZE = tonumber(arg[1]) or 8

local function count_primes(limit)
  local prime = {}
  for i = 1, limit do prime[i] = true end
  local count = 0
  for i = 2, limit do
    if prime[i] then
      count = count + 1
      for multiple = i * i, limit, i do prime[multiple] = false end
    end
  end
  return count
end

local function matrix(n, seed)
  local rows = {}
  for i = 1, n do
    rows[i] = {}
    for j = 1, n do rows[i][j] = (i * seed + j * j) % 17 end
  end
  return rows
end

local function multiply(a, b)
  local product = {}
  for i, row in ipairs(a) do
    local out = {}
    for j = 1, #b[1] do
      local sum = 0
      for k = 1, #row do sum = sum + row[k] * b[k][j] end
      out[j] = sum
    end
    product[i] = out
  end
  return product
end

local function distance(a, b)
  local previous = {}
  for j = 0, #b do previous[j] = j end
  for i = 1, #a do
    local current = { [0] = i }
    for j = 1, #b do
      local cost = a[i] == b[j] and 0 or 1
      current[j] = math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + cost)
    end
    previous = current
  end
  return previous[#b]
end

local function series(n, step)
  local items = {}
  for i = 1, n do items[#items + 1] = i * i // step % 5 end
  return items
end

for round = 1, SIZE do
  local product = multiply(matrix(80, round), matrix(80, round + 1))
  local edits = distance(series(400, round), series(400, round + 3))
  print(string.format("%d %d %d", count_primes(300000 + round), product[7][11], edits))
end
