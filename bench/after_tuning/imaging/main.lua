-- Image processing: puts noisy pictures through recipes of filters.
local filters = require("filters")
local Image = require("image")

local SIZE = tonumber(arg[1]) or 30

local RECIPES = {
  "median | equalise | gamma 2.2",
  "blur | edges",
  "resize 1.25 | gamma 0.8 | resize 0.5 | blur",
  "equalise | emboss",
  "gamma -1",
  "resize 0.01",
}

local function picture(number)
  local noise = number
  return Image:new(64, 48, function(x, y)
    noise = (noise * 75 + 74) % 65537
    if noise % 40 == 0 then return 255 end
    local inside = (x - 20 - number % 24) ^ 2 + (y - 24) ^ 2 < 200
    return (inside and 170 or 70) + 40 * math.sin(x / 5) * math.cos(y / 7) + noise % 16
  end)
end

local function develop(image, recipe)
  for step in recipe:gmatch("[^|]+") do
    local name, setting = step:match("(%a+)%s*(%S*)")
    local class = filters[name] or error("no filter named " .. name, 0)
    image = class:new(tonumber(setting)):apply(image)
  end
  return image
end

local brightness, outcomes = {}, {}
for number = 1, SIZE do
  local original = picture(number)
  for _, recipe in ipairs(RECIPES) do
    local ok, result = pcall(develop, original, recipe)
    if ok then
      brightness[recipe] = (brightness[recipe] or 0) + result:mean()
      outcomes[recipe] = ("%.4f [%s]"):format(brightness[recipe], result:sketch(result.height // 2))
    else
      outcomes[recipe] = "failed, " .. result
    end
  end
end

for _, recipe in ipairs(RECIPES) do print(recipe .. ": " .. outcomes[recipe]) end
