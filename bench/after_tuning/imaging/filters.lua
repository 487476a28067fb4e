-- Filters, each of which makes a new image from an old one.
local Image = require("image")
local Filter = require("object"):subclass("Filter")

function Filter:apply(image)
  return Image:new(image.width, image.height, function(x, y) return self:pixel(image, x, y) end)
end

local Convolution = Filter:subclass("Convolution")

function Convolution:initialize(kernel, divisor)
  self.taps, self.divisor = {}, divisor or 1
  for i, weight in ipairs(kernel) do
    if weight ~= 0 then
      table.insert(self.taps, { dx = (i - 1) % 3 - 1, dy = (i - 1) // 3 - 1, weight = weight })
    end
  end
end

function Convolution:pixel(image, x, y)
  local sum = 0
  for _, tap in ipairs(self.taps) do
    sum = sum + tap.weight * image:get(x + tap.dx, y + tap.dy)
  end
  return sum / self.divisor
end

local Blur = Convolution:subclass("Blur")

function Blur:initialize()
  Blur.parent.initialize(self, { 1, 2, 1, 2, 4, 2, 1, 2, 1 }, 16)
end

local Edges = Filter:subclass("Edges")

function Edges:initialize()
  self.across = Convolution:new({ -1, 0, 1, -2, 0, 2, -1, 0, 1 })
  self.down = Convolution:new({ -1, -2, -1, 0, 0, 0, 1, 2, 1 })
end

function Edges:pixel(image, x, y)
  return math.sqrt(self.across:pixel(image, x, y) ^ 2 + self.down:pixel(image, x, y) ^ 2)
end

local Median = Filter:subclass("Median")

function Median:pixel(image, x, y)
  local window = {}
  for dy = -1, 1 do
    for dx = -1, 1 do window[#window + 1] = image:get(x + dx, y + dy) end
  end
  table.sort(window)
  return window[5]
end

local Equalise = Filter:subclass("Equalise")

function Equalise:apply(image)
  local counts, levels, below = image:histogram(), {}, 0
  for level = 0, 255 do
    below = below + counts[level]
    levels[level] = 255 * below / (image.width * image.height)
  end
  return image:map(function(level) return levels[level] end)
end

local Gamma = Filter:subclass("Gamma")

function Gamma:initialize(gamma)
  if not gamma or gamma <= 0 then error("gamma must be positive", 0) end
  self.exponent = 1 / gamma
end

function Gamma:apply(image)
  return image:map(function(level) return 255 * (level / 255) ^ self.exponent end)
end

local Resize = Filter:subclass("Resize")

function Resize:initialize(scale) self.scale = scale or 1 end

local function mix(a, b, share) return a + (b - a) * share end

function Resize:apply(image)
  local width, height = math.floor(image.width * self.scale), math.floor(image.height * self.scale)
  if width < 1 or height < 1 then error("no pixels would be left", 0) end
  return Image:new(width, height, function(x, y)
    local left, across = math.modf((x - 1) / self.scale + 1)
    local top, down = math.modf((y - 1) / self.scale + 1)
    local upper = mix(image:get(left, top), image:get(left + 1, top), across)
    local lower = mix(image:get(left, top + 1), image:get(left + 1, top + 1), across)
    return mix(upper, lower, down)
  end)
end

return {
  blur = Blur, edges = Edges, median = Median,
  equalise = Equalise, gamma = Gamma, resize = Resize,
}
