-- `tostring` heeds the metatables of nil and of the booleans.
print(tostring(nil), tostring(true), tostring(false))
for _, sample in ipairs({ { nil }, { true } }) do
  debug.setmetatable(sample[1], { __tostring = type })
  print(tostring(nil), tostring(true), tostring(false))
  debug.setmetatable(sample[1], nil)
end
print(tostring({}):find("^table: 0x%x+$") ~= nil)
