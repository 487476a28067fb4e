-- Hold a million small records.
local records = {}
for i = 1, 1000000 do records[i] = { id = i, weight = i % 100, active = i % 3 == 0 } end

local total = 0
for _, record in ipairs(records) do
  if record.active then total = total + record.id + record.weight end
end
print(#records .. " " .. total)
