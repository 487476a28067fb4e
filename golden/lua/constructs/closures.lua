local function counter()
  local count = 0
  return function()
    count = count + 1
    return count
  end
end

local tick = counter()
print(tick(), tick())

local totals = {}
for start = 1, 2 do
  local total = start * 10
  totals[start] = function()
    total = total + 1
    return total
  end
end
print(totals[1](), totals[2]())
