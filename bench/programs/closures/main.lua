-- Make closures in loops, compose them, and iterate through them.
local SIZE = tonumber(arg[1]) or 14000

local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end

local function compose(f, g)
  return function(x) return g(f(x)) end
end

local function memoize(f)
  local known = {}
  return function(x)
    local value = known[x]
    if value == nil then
      value = f(x)
      known[x] = value
    end
    return value
  end
end

local function take(n, source)
  return function()
    if n > 0 then
      n = n - 1
      return source()
    end
  end
end

local function fold(f, total, iterator)
  for value in iterator do total = f(total, value) end
  return total
end

local total = 0
for round = 1, SIZE do
  local pipeline = function(x) return x % 16 end
  for i = 1, 4 do
    pipeline = compose(pipeline, function(x) return (x * i + round) % 1009 end)
  end
  local square = memoize(function(x) return x * x end)
  total = fold(function(sum, x) return (sum + square(pipeline(x))) % 1000003 end,
    total, take(60, counter(round)))
end
print(total)
