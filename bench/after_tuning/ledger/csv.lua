-- Reads and writes one line of comma-separated values.
local csv = {}

local function quoted_field(line, start)
  local pieces, position = {}, start + 1
  while true do
    local close = line:find('"', position, true)
    if not close then error("unclosed quote", 0) end
    pieces[#pieces + 1] = line:sub(position, close - 1)
    if line:sub(close + 1, close + 1) ~= '"' then
      return table.concat(pieces, '"'), close + 1
    end
    position = close + 2
  end
end

function csv.split(line)
  local fields, position = {}, 1
  repeat
    local field, stop
    if line:sub(position, position) == '"' then
      field, stop = quoted_field(line, position)
    else
      stop = line:find(",", position, true) or #line + 1
      field = line:sub(position, stop - 1)
    end
    fields[#fields + 1] = field
    position = stop + 1
  until stop > #line
  return fields
end

function csv.join(fields)
  local cells = {}
  for i, field in ipairs(fields) do
    if field:find('[,"]') then field = '"' .. field:gsub('"', '""') .. '"' end
    cells[i] = field
  end
  return table.concat(cells, ",")
end

return csv
