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

local function operators()
  local value, other = either(n), either(n - 1)
  print(value == other, value ~= 1, value == 5, type(value) == "number")
  print(value + 1)
end

local function ordered()
  local values = { n, "b", "a", 3 }
  print(values[1] < values[4], values[2] <= values[3])
  for _, pair in ipairs({ { 1, 4 }, { 3, n + 1 } }) do
    print(values[pair[1]] < values[pair[2]])
  end
end

local function copies()
  local prices, result = { [n .. ""] = 1, tea = 2 }, {}
  for name, price in pairs(prices) do result[name] = price end
  local total = 0
  for _, price in next, result do total = total + price end
  local key = n > 1 and n - 2 or "tea"
  print(total, result[key] or 0)
end

local function split(text, separator)
  local words = {}
  for word in text:gmatch("[^" .. separator .. "]+") do words[#words + 1] = word end
  return words
end

local function reused(text, count)
  text = split(text, n)
  count = tonumber(count)
  if n > 1 then count = count + 1 end
  print(#text + count, text[1])
end

local function patterns()
  local text = "f(a(1), 2) = 1 g(5)"
  print(text:match("%b()", n), (text:find(n .. "%)")), text:find("%b()", n) ~= nil)
  local left, right = text:match("(%a)%((" .. n .. ")")
  print(left, right)
  print((text:gsub("(%a)(%b())", function(name, list) return list .. name end)))
  print((text:gsub("(" .. n .. ")(.)", function(digit, after) return after and digit end)))
end

local function queue()
  local waiting = { first = 0, last = -1 }
  for i = 1, n + 2 do
    waiting.last = waiting.last + 1
    waiting[waiting.last] = { i, "job" }
  end
  waiting[waiting.first] = nil
  waiting.first = waiting.first + 1
  print(waiting.first, waiting[0] == nil, waiting[waiting.first][1])
end

local function tree()
  local node = { count = 1, { count = 2 }, { count = n, label = "last" } }
  table.insert(node, { count = 4 })
  local copy = { count = 0 }
  for _, child in ipairs(node) do
    copy.count = copy.count + child.count + #child
    copy[#copy + 1] = child.label or "none"
    if child.count > 5 then node = child end
  end
  print(#node, copy.count, table.concat(copy, " "), #tostring(copy) > 7)
end

local function walked()
  local mixed, size = { "a", "b" }, 0
  mixed.name = "c"
  for _ in pairs(mixed) do size = size + n end
  print(size, #mixed)
end

local function defaults()
  local counts = setmetatable({}, { __index = function() return 0 end })
  for _, word in ipairs({ "a", "b", "a" }) do counts[word] = counts[word] + n end
  print(counts.a, counts.z or 7, counts.y ~= nil, rawget(counts, "z"))
  local squares = setmetatable({ [0] = 0 }, {
    __index = function(known, i)
      known[i] = i < 0 and -1 or known[i - 1] + 2 * i - 1
      return known[i]
    end,
  })
  print(squares[n], squares[3])
  local sometimes = setmetatable({}, { __index = function(_, i) return i < 2 and i or nil end })
  print(sometimes[n])
end

local function passed()
  local styles = { loud = string.upper, soft = string.lower, same = string.upper }
  print(styles[n > 1 and "loud" or "soft"]("Ab"), styles.same == string.upper)
end

local function size(text) return #text, 1 end
local function twice(number) return 2 * number end

local function shared()
  local steps = { size, function(text) return text .. "!", true end }
  local settings = { width = twice(size("ab")) + n, title = steps[2]("a") }
  local copy = {}
  for name, value in pairs(settings) do copy[name] = value end
  if n > 4 then copy.title = n end
  print(("-"):rep(copy.width), string.upper(copy.title), steps[n] ~= nil)
end

local function from_zero()
  local cells = {}
  for i = 0, 2 do cells[i] = i * i end
  cells[n] = -1
  local weighted = 0
  for i, cell in ipairs(cells) do weighted = weighted + i * cell end
  print(weighted, cells[0])
end

local function counted()
  local words, size = {}, 0
  for _ = 1, n + 1 do
    if size < 9 then
      size = size + 1
      words[size] = "w"
    end
  end
  print(table.concat(words))
end

local function optional_items()
  local extra = n > 1 and "b" or nil
  local short, holed = { "a", extra }, { extra, "c" }
  table.insert(short, "z")
  local seen = 0
  for _ in ipairs(holed) do seen = seen + 1 end
  print(#short, table.concat(short), seen)
  local start, _, digit, none = ("a1b2"):find("(%d)", n)
  if start then print(#{ digit, digit }, none) end
end

local function lists_as_keys()
  local cells, costs = { { 1, 1 }, { 1, n }, { 1, 1 } }, {}
  for i, cell in ipairs(cells) do costs[cell] = (costs[cell] or 0) + i + cell[2] end
  cells[1][1] = 9
  print(costs[cells[1]], costs[cells[2]], costs[{ 1, 1 }], cells[2] == cells[3])
end

if part == 0 or part == 1 then boolean_keys() end
if part == 0 or part == 2 then boolean_lookups() end
if part == 0 or part == 3 then float_keys() end
if part == 0 or part == 4 then operators() end
if part == 0 or part == 5 then ordered() end
if part == 0 or part == 6 then copies() end
if part == 0 or part == 7 then reused("a1b2c", "7") end
if part == 0 or part == 8 then patterns() end
if part == 0 or part == 9 then queue() end
if part == 0 or part == 10 then tree() end
if part == 0 or part == 11 then walked() end
if part == 0 or part == 12 then defaults() end
if part == 0 or part == 13 then passed() end
if part == 0 or part == 14 then shared() end
if part == 0 or part == 15 then from_zero() end
if part == 0 or part == 16 then counted() end
if part == 0 or part == 17 then optional_items() end
if part == 0 or part == 18 then lists_as_keys() end
