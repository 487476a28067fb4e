-- A binary heap that gives the item of least priority first.
local Heap = {}
Heap.__index = Heap

function Heap.new()
  return setmetatable({ entries = {}, size = 0 }, Heap)
end

function Heap:is_empty() return self.size == 0 end

function Heap:push(item, priority)
  local entries = self.entries
  self.size = self.size + 1
  local slot = self.size
  while slot > 1 do
    local parent = slot // 2
    if entries[parent].priority <= priority then break end
    entries[slot] = entries[parent]
    slot = parent
  end
  entries[slot] = { item = item, priority = priority }
end

function Heap:pop()
  local entries, size = self.entries, self.size - 1
  local top, last = entries[1], entries[size + 1]
  entries[size + 1] = nil
  self.size = size
  if size > 0 then
    local slot, child = 1, 2
    while child <= size do
      if child < size and entries[child + 1].priority < entries[child].priority then
        child = child + 1
      end
      if last.priority <= entries[child].priority then break end
      entries[slot] = entries[child]
      slot, child = child, child * 2
    end
    entries[slot] = last
  end
  return top.item
end

return Heap
