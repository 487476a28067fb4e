-- Keys and values of several types. The recorded run has n = 1.
local part, n = tonumber(arg[1]), tonumber(arg[2])

local function either(number)
  if number == 2 then return true end
  return number
end

local function boolean_keys()
  local names = { [0] = "none" }
  names[either(n)] = "some"
  print(names[1], names[either(n)])
end

local function boolean_lookups()
  local names = { [0] = "none", [1] = "one" }
  print(names[either(n)])
end

local function float_keys()
  local counts = {}
  for _, key in ipairs({ n / 2, 1.0, n / n }) do counts[key] = (counts[key] or 0) + 1 end
  local keys = {}
  for key in pairs(counts) do keys[#keys + 1] = key end
  table.sort(keys)
  for _, key in ipairs(keys) do print(key, counts[key]) end
end

if part == 0 or part == 1 then boolean_keys() end
if part == 0 or part == 2 then boolean_lookups() end
if part == 0 or part == 3 then float_keys() end
