-- Classes whose instances hold unlike items.

local Queue = {}
Queue.__index = Queue

function Queue.new()
  return setmetatable({ items = {}, first = 1, last = 0 }, Queue)
end

function Queue:__len() return self.last - self.first + 1 end

function Queue:push(item)
  self.last = self.last + 1
  self.items[self.last] = item
  return self
end

function Queue:pop()
  local item = self.items[self.first]
  if item then
    self.items[self.first] = nil
    self.first = self.first + 1
  end
  return item
end

local Stack = {}
Stack.__index = Stack

function Stack.new() return setmetatable({ size = 0 }, Stack) end

function Stack:attach(link) self.top = link end

function Stack:push(value)
  self:attach({ value = value, below = self.top })
  self.size = self.size + 1
end

function Stack:map(f)
  local results, link = {}, self.top
  while link do
    results[#results + 1] = f(link.value)
    link = link.below
  end
  return results
end

function Stack:never_called(value) self:push(value) end

local Heap = {}
Heap.__index = Heap

local function swap(heap, i, j)
  heap.items[i], heap.items[j] = heap.items[j], heap.items[i]
end

function Heap.new(precedes)
  return setmetatable({ items = {}, precedes = precedes }, Heap)
end

function Heap:push(item)
  table.insert(self.items, item)
  local at = #self.items
  while at > 1 and self.precedes(self.items[at], self.items[at // 2]) do
    swap(self, at, at // 2)
    at = at // 2
  end
end

function Heap:each() return ipairs(self.items) end

function Heap:peek() return self.items[1] end

local Store = {}
Store.__index = Store

function Store.new() return setmetatable({ values = {}, order = Queue.new() }, Store) end

function Store:put(key, value)
  self.values[key] = value
  self.order:push(key)
end

function Store:get(key, default) return self.values[key] or default end

function Store:oldest() return self.order:pop() end

local words, jobs = Queue.new(), Queue.new()
words:push("a"):push("b")
jobs:push({ cost = 0 })
print(#words, words:pop() .. "!", jobs:pop().cost + 1, jobs:pop() == nil)

local numbers, names = Stack.new(), Stack.new()
numbers:push(0)
numbers:push(2)
names:push("x")
print(numbers.size, table.concat(numbers:map(function(n) return "#" .. n end)))
print(names:map(function(name) return #name end)[1] + 1)

local cheapest = Heap.new(function(a, b) return a.price < b.price end)
local longest = Heap.new(function(a, b) return #a > #b end)
for _, price in ipairs({ 3, 1, 2 }) do
  cheapest:push({ price = price })
  longest:push(("x"):rep(price))
end
print(cheapest:peek().price, longest:peek(), #longest.items[1], #cheapest.items)

for at, text in longest:each() do print(at, #text) end

local ages, labels = Store.new(), Store.new()
ages:put("Ana", 0)
labels:put(10, "")
print(ages:get("Ana", 5) + ages:get("Bo", 5), labels:get(10, "?") .. labels:get(1, "?"))
print(ages:oldest() .. "!", labels:oldest() + 1)

-- Classes that one generic body could get wrong.

local function class()
  local made = {}
  made.__index = made
  return made
end

local Slot = class()
function Slot.new(value) return setmetatable({ value = value }, Slot) end
function Slot:is_set() return self.value and "set" or "unset" end
print(Slot.new(false):is_set(), Slot.new(0):is_set(), Slot.new(""):is_set())

local Bag = class()
function Bag.new() return setmetatable({ items = {} }, Bag) end
function Bag:add(item) self.items[#self.items + 1] = item end
function Bag:has(wanted)
  for _, item in ipairs(self.items) do
    if item == wanted then return true end
  end
  return false
end
local rows, texts, row, same = Bag.new(), Bag.new(), {}, {}
row[#row + 1], same[#same + 1] = 1, 1
rows:add(row)
texts:add("a")
print(rows:has(same), rows:has(row), texts:has("a"))

local Box = class()
function Box.new(value) return setmetatable({ value = value }, Box) end
function Box:get() return self.value end
local count, title = Box.new(1), Box.new("a")
count.value = 2
print(count:get() + 1, title.value .. "b")

local Nest = class()
function Nest.new() return setmetatable({}, Nest) end
function Nest:hold(item) self.item = item end
function Nest:held() return self.item end
local outer, flat = Nest.new(), Nest.new()
outer:hold(outer)
flat:hold(1)
print(outer:held() == outer, flat:held())
