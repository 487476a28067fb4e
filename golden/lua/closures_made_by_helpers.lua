-- The helper is gone when its turn ends, but the closures that it made are not.
local counters = {}
for i = 1, 2 do
  local count = i * 10
  local function add_counter()
    counters[i] = function()
      count = count + 1
      return count
    end
  end
  add_counter()
end
print(counters[1](), counters[2](), counters[1]())

local later = {}
for i = 1, 2 do
  local function answer(is_deferred)
    if is_deferred then
      return function() return answer(false) end
    end
    return i
  end
  later[i] = answer(true)
end
print(later[1](), later[2]())

-- A loop's variable is fresh on each turn even when it is called self.
for i, self in ipairs({ { x = 1, y = 2 }, { x = 3, y = 4 } }) do
  later[i] = function() return self.x + self.y, type(self) end
end
print(later[1]())
