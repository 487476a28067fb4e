-- The opening comment describes the module.

--- The area of a rectangle.
---@param width integer in metres
---@param height integer in metres
---@return integer area
local function area(width, height)
  return width * height -- never negative
end

local room = {
  -- Measured along the floor.
  width = 4,
  height = 3, -- less the alcove
}
print(area(room.width, room.height))
