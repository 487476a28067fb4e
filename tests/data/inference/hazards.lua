-- Calls that one generic body could get wrong.

local function first_true(items)
  for i, item in ipairs(items) do
    if item then return i end
  end
  return 0
end
print(first_true({ false, true }), first_true({ 0, 1 }), first_true({ "", "a" }))

local function has(items, wanted)
  for _, item in ipairs(items) do
    if item == wanted then return true end
  end
  return false
end
local one, other = { 1, 2 }, { 1, 2 }
one[#one + 1], other[#other + 1] = 3, 3
print(has({ one }, other), has({ one }, one), has({ "a" }, "a"))

local function count_distinct(items)
  local seen, count = {}, 0
  for _, item in ipairs(items) do
    if not seen[item] then seen[item], count = true, count + 1 end
  end
  return count
end
print(count_distinct({ 1, true, 1 }), count_distinct({ "a", "b", "a" }))

local log = {}
local function remember(item)
  log[#log + 1] = item
  return item
end
print(remember(1) + 1, remember("x") .. "y", log[1], log[2])

local function apply(items, f)
  local results = {}
  for _, item in ipairs(items) do results[#results + 1] = f(item) end
  return results
end
print(#apply({ 1, 2, 3 }, function(n) if n > 1 then return n end end))
print(#apply({ "a" }, function(text) return text .. "b", 2 end))

local function largest(items)
  local best = items[1]
  for _, item in ipairs(items) do
    if item > best then best = item end
  end
  return best
end
print(largest({ 1, 3, 2 }), largest({ "b", "a" }))

local function concat(left, right)
  local all = {}
  for _, item in ipairs(left) do all[#all + 1] = item end
  for _, item in ipairs(right) do all[#all + 1] = item end
  return all
end
local function twice(items) return concat(items, items) end
print(#twice({ 1.5 }), twice({ "a" })[2], concat({ 1 }, { 2 })[2])

local function each(items, visit)
  for i, item in ipairs(items) do visit(item, i) end
end
each({ 1, 2 }, function(n) print(n + 1) end)
each({ "a" }, function(text, i) print(text .. i) end)

local function sorted(items, before)
  local copy = table.move(items, 1, #items, 1, {})
  table.sort(copy, before)
  return copy
end
print(sorted({ 1, 2 }, function(a, b) return a > b end)[1])
print(sorted({ "bb", "a" }, function(a, b) return #a < #b end)[1])

local function keys(entries)
  local found = {}
  for key in pairs(entries) do found[#found + 1] = key end
  return found
end
print(keys({ a = 1 })[1], keys({ [5] = "x" })[1])

local function memoize(compute)
  local cache = {}
  return function(key)
    if cache[key] == nil then cache[key] = compute(key) end
    return cache[key]
  end
end
local label = memoize(function(n) return "#" .. n end)
local is_long = memoize(function(text) return #text > 1 end)
local fibonacci
fibonacci = memoize(function(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end)
print(label(1), label(1), is_long("a"), is_long("a"), is_long("ab"), fibonacci(30))

local function visit_all(items, visit)
  for _, item in ipairs(items) do visit(item) end
end
local produce = coroutine.wrap(function()
  visit_all({ 1, 2 }, function(n) coroutine.yield(n) end)
end)
print(produce(), produce())
visit_all({ "a" }, function(text) print(text) end)

local function check_all(items, check)
  for _, item in ipairs(items) do check(item) end
end
check_all({ "b" }, function(text) print(text) end)
print(pcall(function() check_all({ 1 }, function(n) error("bad " .. n, 0) end) end))

-- Each total starts with a narrower type than it comes to have.
local function fold(items, combine, total)
  for _, item in ipairs(items) do total = combine(total, item) end
  return total
end
print(fold({ "a", "bc" }, function(sum, text) return sum + #text / 2 end, 0))
print(fold({ 1, 2 }, function(_, n) return "#" .. n end, nil))

-- Nothing in these bodies says that they take lists, or what a callback takes.
local function exchange(items, i, j) items[i], items[j] = items[j], items[i] end
local function part(items, last) return { table.unpack(items, 1, last) } end
local function size_of(entries)
  local size = 0
  for _ in pairs(entries) do size = size + 1 end
  return size
end
local function after(f, g) return function(x) return g(f(x)) end end
local function required(value) return assert(value, "missing") end
local digits, letters, marked, weights = { 1, 2, 3, 4, 5 }, { "a", "b" }, {}, {}
for i = #digits, 2, -1 do exchange(digits, i, i // 2) end
exchange(letters, 1, #letters)
marked[letters[1]], weights[digits[1] + 10] = true, 0.5
print(part(digits, 2)[1] + 1, part(letters, 1)[1], size_of(marked), size_of(weights))
print(after(function(n) return n + 1 end, function(n) return "#" .. n end)(1))
print(after(function(text) return #text end, function(n) return 2 * n end)("ab") + 1)
print(required(0) + 1, required(""))
