local function show(depth)
  local info = debug.getinfo(depth, "nSlt")
  print(info.namewhat, info.name, info.what, info.short_src, info.currentline,
        info.linedefined, info.lastlinedefined, info.istailcall)
end
local function probe()
  show(2)
end
probe()
global = probe
global()
local holder = {field = probe}
holder.field()
holder:field();
(function() probe() end)()
local function relay() return probe() end
relay()
pcall(probe)
show(0)
show(2)

local meta = {}
for name in ("add sub unm band shl concat len eq lt le index newindex call close"):gmatch("%a+") do
  meta["__" .. name] = probe
end
local a, b = setmetatable({}, meta), setmetatable({}, meta)
local _ = a + 1, 1 - a, -a, a & 1, a << 1, a .. "x", #a, a == b, a < b, a >= b, a.x, a[1]
a.y = 1
a()
do local c <close> = a end
for _ in probe do end
for _, _ in probe do end
local function through_index() return a.missing end
through_index()

local function fail(level) error("here", level) end
local function middle(level)
  fail(level)
end
local function skipped(level) return fail(level) end
for level = 0, 4 do
  print(pcall(middle, level))
  print(pcall(function()
    skipped(level)
  end))
end
print(pcall(string.rep))
print(pcall(function() local rep = string.rep; rep() end))
print(pcall(function() ("x"):rep({}) end))
print(pcall(function() return setmetatable({}, {__add = 1}) + 1 end))
print(pcall(function() return setmetatable({}, {__index = string.rep}).x end))
print(pcall(function() for _ in 3 do end end))
print(pcall(function() for _ in next, 3 do end end))
print(debug.getinfo(100), debug.getinfo(-1))
print(pcall(debug.getinfo, 1, "X"))
print(pcall(debug.getinfo, 1, ">"))
print(pcall(debug.getinfo))
