-- A value as text, with a table's entries sorted.
local function show(value)
  if type(value) == "function" then return "function" end
  if type(value) ~= "table" then
    return type(value) == "string" and "'" .. value .. "'" or tostring(value)
  end
  local entries = {}
  for key, item in pairs(value) do
    entries[#entries + 1] = show(key) .. "=" .. (rawequal(item, value) and "self" or show(item))
  end
  table.sort(entries)
  return "{" .. table.concat(entries, " ") .. "}"
end

return show
