-- A greyscale image, as rows of levels from 0 to 255.
local Image = require("object"):subclass("Image")

local function clamp(value, low, high)
  if value < low then return low end
  if value > high then return high end
  return value
end

-- `shade` is given each x and y, counted from 1.
function Image:initialize(width, height, shade)
  self.width, self.height, self.rows = width, height, {}
  for y = 1, height do
    local row = {}
    for x = 1, width do row[x] = clamp(math.floor(shade(x, y) + 0.5), 0, 255) end
    self.rows[y] = row
  end
end

-- Beyond an edge, the nearest pixel repeats.
function Image:get(x, y)
  return self.rows[clamp(y, 1, self.height)][clamp(x, 1, self.width)]
end

function Image:map(change)
  return Image:new(self.width, self.height, function(x, y) return change(self.rows[y][x]) end)
end

function Image:histogram()
  local counts = {}
  for level = 0, 255 do counts[level] = 0 end
  for _, row in ipairs(self.rows) do
    for _, level in ipairs(row) do counts[level] = counts[level] + 1 end
  end
  return counts
end

function Image:mean()
  local sum = 0
  for level, count in pairs(self:histogram()) do sum = sum + level * count end
  return sum / (self.width * self.height)
end

function Image:sketch(y)
  local ramp, marks = " .:-=+*#", {}
  for x, level in ipairs(self.rows[y]) do
    local step = level // 32 + 1
    marks[x] = ramp:sub(step, step)
  end
  return table.concat(marks)
end

return Image
