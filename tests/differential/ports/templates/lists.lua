-- Functions on lists, most of which take items of any type.
local lists = {}

function lists.map(items, change)
  local result = {}
  for i, item in ipairs(items) do result[i] = change(item) end
  return result
end

function lists.filter(items, keep)
  local result = {}
  for _, item in ipairs(items) do
    if keep(item) then result[#result + 1] = item end
  end
  return result
end

function lists.fold(items, combine, total)
  for i = 1, #items do total = combine(total, items[i]) end
  return total
end

function lists.copy(items) return table.move(items, 1, #items, 1, {}) end

function lists.sum(items)
  local total = 0
  for _, item in ipairs(items) do total = total + item end
  return total
end

function lists.find(items, wanted)
  for i, item in ipairs(items) do
    if item == wanted then return i end
  end
  return nil
end

function lists.contains(items, wanted) return lists.find(items, wanted) ~= nil end

function lists.keys(map)
  local keys = {}
  for key in pairs(map) do table.insert(keys, key) end
  table.sort(keys)
  return keys
end

function lists.split(text, separator)
  local parts = {}
  for part in text:gmatch("[^" .. separator .. "]+") do parts[#parts + 1] = part end
  return parts
end

function lists.parse(text)
  local numbers = {}
  for digits in text:gmatch("-?%d+") do numbers[#numbers + 1] = tonumber(digits) end
  return numbers
end

function lists.bounds(first, ...)
  local low, high = first, first
  for _, n in ipairs({ ... }) do low, high = math.min(low, n), math.max(high, n) end
  return low, high
end

function lists.counter(step)
  local count = 0
  return function(extra)
    count = (count + step + extra) % 1009
    return count
  end
end

function lists.compose(f, g)
  return function(x) return g(f(x)) end
end

function lists.range(last)
  local n = 0
  return function()
    n = n + 1
    if n <= last then return n end
  end
end

function lists.each(items)
  return coroutine.wrap(function()
    for i = 1, #items do coroutine.yield(items[i]) end
  end)
end

function lists.checked(n)
  if n < 0 then error("negative: " .. n, 0) end
  if n == 0 then error("zero") end
  return n * 2
end

function lists.show(value)
  if type(value) ~= "table" then return type(value):sub(1, 1) .. tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = key .. "=" .. lists.show(item) end
  table.sort(parts)
  return "{" .. table.concat(parts, " ") .. "}"
end

function lists.change(value, key, item)
  if type(value) == "table" then value[key] = item end
  return value
end

function lists.queue()
  local items, first, last = {}, 1, 0
  return {
    push = function(item)
      last = last + 1
      items[last] = item
    end,
    pop = function()
      if first > last then return nil end
      local item = items[first]
      items[first], first = nil, first + 1
      return item
    end,
  }
end

return lists
