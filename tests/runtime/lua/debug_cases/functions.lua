local function describe(f)
  local info = debug.getinfo(f)
  print(info.source, info.what, info.linedefined, info.lastlinedefined, info.nups,
        info.nparams, info.isvararg, info.currentline, info.name, info.func == f)
end
local count = 0
describe(describe)
describe(print)
describe(function() end)
describe(function(a, b, ...)
  count = count + 1
  while true do end
end)
describe(load("return 1"))
for _, name in ipairs { "=plain", "@file.lua", "one\ntwo", "@" .. ("d/"):rep(40),
    "=" .. ("n"):rep(70), ("s"):rep(44), ("s"):rep(45), "" } do
  print(debug.getinfo(load("", name), "S").short_src)
end
local twins = {}
for i = 1, 3 do twins[i] = function() return debug.getinfo(1, "f").func, count end end
for i = 1, 3 do print(twins[i]() == twins[i]) end
print(debug.getinfo(0, "f").func == debug.getinfo)

local lines = {}
for line in pairs(debug.getinfo(function()
  count = count + 1

  count = count * 2
end, "L").activelines) do lines[#lines + 1] = line end
table.sort(lines)
print(table.concat(lines, " "), debug.getinfo(print, "L").activelines)

for _, value in ipairs { 1, true, print, coroutine.running() } do
  print(debug.setmetatable(value, { __index = function(_, key) return key end }) == value)
  print(value.key, debug.getmetatable(value) ~= nil)
  debug.setmetatable(value, nil)
  print(pcall(function() return value.key end))
end
debug.setmetatable(nil, { __len = function() return 7 end })
print(#nil)
debug.setmetatable(nil, nil)
local locked = setmetatable({}, { __metatable = "locked" })
print(debug.getmetatable(locked).__metatable, getmetatable(debug.setmetatable(locked, nil)))
print(pcall(debug.setmetatable, {}, 1))
print(debug.getregistry()._LOADED == package.loaded)
print(debug.getuservalue(io.stdout), debug.getuservalue(1), debug.setuservalue(io.stdout, 1))
print(pcall(debug.setuservalue, 1, 1))
print(debug.gethook(), select("#", debug.sethook()))
