local function list(f)
  for i = 1, math.huge do
    local name, value = debug.getupvalue(f, i)
    if not name then return end
    print(i, name, type(value) == "table" and "table" or value)
  end
end
local top, flag, indexed = tonumber("1"), true, tostring("text")
local function uses() return top, flag, indexed.len == string.len end
list(uses)
print(debug.setupvalue(uses, 1, "new"), debug.setupvalue(uses, 2, false))
print(debug.setupvalue(uses, 3, {}), select("#", debug.setupvalue(uses, 5, 0)))
print(uses())
print(top, select("#", debug.getupvalue(print, 1)), select("#", debug.getupvalue(uses, 0)))

local counters = {}
for i = 1, 2 do
  local n = i * 10
  counters[i] = { function() n = n + 1; return n end, function() return n end }
end
local id = debug.upvalueid
print(id(counters[1][1], 1) == id(counters[1][2], 1), id(counters[1][1], 1) == id(counters[2][1], 1))
print(id(uses, 9), id(print, 1), type(id(uses, 1)), type(id(("a"):gmatch("."), 1)))
debug.upvaluejoin(counters[1][2], 1, counters[2][1], 1)
print(counters[2][1](), counters[1][2](), counters[1][1]())
print(pcall(debug.upvaluejoin, uses, 9, uses, 1))
print(pcall(debug.upvaluejoin, uses, 1, print, 1))

local function environment_of(f)
  f = type(f) == "function" and f or debug.getinfo(f + 2, "f").func
  for i = 1, math.huge do
    local name, value = debug.getupvalue(f, i)
    if name == "_ENV" or not name then return f, name and i, value end
  end
end
local function set_environment(target, environment)
  local f, i = environment_of(target)
  local placeholder = "replaced at once"
  if i then
    debug.upvaluejoin(f, i, function() return placeholder end, 1)
    debug.setupvalue(f, i, environment)
  end
  return f
end
answer = "global"
local function moved() return answer, function() return answer, top end end
local function unmoved() return answer end
local _, earlier = moved()
local own = { answer = "own" }
local result, later = set_environment(moved, own)()
print(result, unmoved(), earlier(), later())
print(select(3, environment_of(moved)) == own, select(3, environment_of(unmoved)) == _G)
print(set_environment(moved, { answer = "again" })() , (later()))
print(set_environment(load("made = answer; return made"), own)(), own.made, made)
print(select(3, environment_of(set_environment(load("return 1"), own))) == own)
print(answer)
print(load("local set = ...; set(1, { answer = 3 }); return answer")(set_environment))
