local M = {}

---Adds up a list.
---@param numbers integer[]
function M.total(numbers)
  local total = 0
  for _, number in ipairs(numbers) do total = total + number end
  return total
end

-- It takes anything, so it stays dynamic.
function M.count(value)
  if type(value) ~= "table" then return 1 end
  local count = 0
  for _, part in pairs(value) do count = count + M.count(part) end
  return count
end

return M
