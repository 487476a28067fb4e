local function release(_, failure) print("released", failure) end

do
  local lock <close> = setmetatable({}, { __close = release })
  print("working")
end

for word in coroutine.wrap(function() coroutine.yield("once") end) do
  print(word)
end
