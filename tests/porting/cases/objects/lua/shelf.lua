-- A library, of which the runs call only a part.
local Crate = {}
Crate.__index = Crate

function Crate.new(weight) return setmetatable({ _weight = weight }, Crate) end
function Crate:weigh() return self._weight end

local Shelf = {}
Shelf.__index = Shelf

function Shelf.new() return setmetatable({ crates = {}, made = {} }, Shelf) end

function Shelf:add(crate)
  self.crates[#self.crates + 1] = crate
end

function Shelf:total()
  local sum = 0
  for _, crate in ipairs(self.crates) do sum = sum + crate._weight end
  return sum
end

function Shelf:crate_of(weight)
  if weight < 1 then return end
  if not self.made[weight] then self.made[weight] = Crate.new(weight) end
  return self.made[weight]
end

local function expect(kinds, value)
  for _, kind in ipairs(kinds) do
    if type(value) == kind then return end
  end
  error("expected " .. table.concat(kinds, " or "))
end

function Shelf:label(text)
  expect({ "string", "number" }, text)
  self.text = text
end

function Shelf:mark(sign)
  expect({ "boolean", "table" }, sign)
  self.sign = sign
end

local function doubled(count) return count * 2 end

function Shelf:fits(crate, count) return crate:weigh() < doubled(count) end

local function difference(first, second) return first._weight - second._weight end

return { Crate = Crate, Shelf = Shelf, difference = difference }
