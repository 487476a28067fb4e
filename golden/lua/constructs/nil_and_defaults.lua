local function first_square_above(limit)
  for n = 1, 9 do
    if n * n > limit then return n end
  end
end

local function label(options)
  options = options or { unit = "m" }
  return options.unit
end

local root = first_square_above(20)
if root then print(root + 1, root > 3 and "large" or "small") end
print(label(), label({ unit = "cm" }))
