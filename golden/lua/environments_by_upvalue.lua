-- The usual stand-in for Lua 5.1's setfenv.
local function setfenv(f, environment)
  for i = 1, math.huge do
    local name = debug.getupvalue(f, i)
    if name == "_ENV" then
      debug.upvaluejoin(f, i, function() return environment end, 1)
    end
    if not name then return f end
  end
end

colour = "red"
local function paint() colour = colour .. "dish" return colour end
local function look() return colour end
print(setfenv(paint, { colour = "mud" })(), look())
