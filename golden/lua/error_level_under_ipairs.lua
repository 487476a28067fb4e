-- The caller of an __index that ipairs reaches is ipairs' own iterator, which has no line.
local failing = setmetatable({ "present" }, { __index = function() error("absent", 2) end })
print(pcall(function()
  for i, item in ipairs(failing) do print(i, item) end
end))
