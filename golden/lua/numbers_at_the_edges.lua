-- Every pair of awkward numbers, through the operators and loops that take floats.
local huge = math.huge
local numbers = {
  0, 0.0, -0.0, 1, -1, 3, 2.5, -2.5, 5.0, -5.0, 5e-324, 1e308, 2.0 ^ 63, huge, -huge,
  0 / 0, math.maxinteger, math.mininteger,
}

local function both_bits(a, b)
  return a & b
end

for _, a in ipairs(numbers) do
  local line = {}
  for _, b in ipairs(numbers) do
    if b ~= 0 or math.type(a) == "float" or math.type(b) == "float" then
      local ok, bits = pcall(both_bits, a, b)
      local text = a % b .. "," .. a // b .. "," .. (ok and bits or bits:match("'(.)'"))
      line[#line + 1] = text:gsub("%-nan", "nan")
    end
  end
  print(table.concat(line, " "))
end

for _, first in ipairs({ 1, -3, 0.5, math.maxinteger - 1, math.mininteger }) do
  for _, step in ipairs({ 1, -1, 0.25, -2.5 }) do
    local counts = {}
    for _, limit in ipairs(numbers) do
      local count, last = 0, nil
      for value = first, limit, step do
        count, last = count + 1, value
        if count == 5 then
          break
        end
      end
      counts[#counts + 1] = count .. ":" .. tostring(last)
    end
    print(table.concat(counts, " "))
  end
end
