local function size(t) return t.n > 0 and 1 or 2 end
local function describe(a, b)
  return "\t" .. size(a) .. " {and} " ..
    size(b) .. " or " ..
    7 // (size(a) - 1)
end
local function level(n) if n > 1 then error("too deep", 2) end return n end

print(pcall(function() return describe({ n = 0 }, { n = 1 }) end))
print(pcall(function() return describe({ n = 1 }, { n = 1 }) end))
print(pcall(function()
  local text = level(1) .. "/" ..
    level(1) .. "/" ..
    level(2)
  return text
end))
