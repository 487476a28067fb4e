local seen = setmetatable({}, { __mode = "v" })
for i = 1, 3 do
  local object = {}
  seen[i] = object
  if i == 2 then break end
end
collectgarbage()
print(seen[1], seen[2])
