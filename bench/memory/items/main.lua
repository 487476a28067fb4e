-- Hold a million numbers in one array.
local items = {}
for i = 1, 1000000 do items[i] = i * 3 end

local total = 0
for _, item in ipairs(items) do total = total + item end
print(#items .. " " .. total)
