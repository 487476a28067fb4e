local inspect = require("inspect")

for _, value in ipairs({ 1, -0.0, 1e100, math.mininteger, true, false, "", "é", print }) do
  print(inspect(value))
end
print(inspect(nil), inspect('say "hi"'), inspect("it's \"x\"\n\t\0\1" .. "2\\"))

print(inspect({ 1, 2, nil, 4, [1.5] = "half", [true] = "yes", [-1] = {}, ["a b"] = 0 }))

local shared = { "twice" }
local loop = { left = shared, right = shared, run = function() end }
loop.self = loop
loop.thread = coroutine.create(print)
loop[{ "key" }] = io.stdout
print(inspect(loop))

local Point = { __tostring = function(point) return point.x .. "," .. point.y end }
Point.__index = Point
print(inspect(setmetatable({ x = 1, y = 2.0 }, Point)))

local nested = { a = { b = { c = { d = { "deep" } } } }, secret = "hidden", n = 21 }
print(inspect(nested, { depth = 2 }))
print(inspect(nested, { newline = "|", indent = "." }))
print(inspect(nested, {
  process = function(item, path)
    if path[#path] == "secret" then return nil end
    return type(item) == "number" and item * 2 or item
  end,
}))
