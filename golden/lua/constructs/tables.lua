local point = { x = 1, y = 2 }
local names = { "ash", "elm" }
local codes = { [200] = "OK", ["not found"] = 404 }

point.x, point.y = point.y, point.x
names[#names + 1] = "oak"
for i, name in ipairs(names) do
  print(i, name:upper(), codes[200], point.x)
end
print(type(point), rawlen(names))
