local Widget = require("ui.widget")
local text = require("ui.text")

Widget.weight = 1

local Column = Widget:extend()

function Column:add(child)
  self[#self + 1] = child
  return self
end

function Column:paint(width)
  local lines = {}
  for _, child in ipairs(self) do
    for _, line in ipairs(child:render(width)) do table.insert(lines, line) end
  end
  return lines
end

local Frame = Column:extend({ title = "" })

function Frame:paint(width)
  local rule = "+" .. ("-"):rep(width - 2) .. "+"
  local lines = { rule, "|" .. text.fit(self.title:upper(), width - 2, "centre") .. "|" }
  for _, line in ipairs(Column.paint(self, width - 2)) do
    lines[#lines + 1] = "|" .. line .. "|"
  end
  lines[#lines + 1] = rule
  return lines
end

local Row = Column:extend({ gap = " " })

function Row:share(width)
  local weights = 0
  for _, child in ipairs(self) do weights = weights + child.weight end
  local room = width - #self.gap * (#self - 1)
  local widths, left = {}, room
  for i, child in ipairs(self) do
    widths[i] = room * child.weight // weights
    left = left - widths[i]
  end
  widths[1] = widths[1] + left
  return widths
end

function Row:paint(width)
  local widths, blocks, height = self:share(width), {}, 0
  for i, child in ipairs(self) do
    blocks[i] = child:render(widths[i])
    height = math.max(height, #blocks[i])
  end
  local lines = {}
  for y = 1, height do
    local cells = {}
    for i, block in ipairs(blocks) do cells[i] = block[y] or (" "):rep(widths[i]) end
    lines[y] = table.concat(cells, self.gap)
  end
  return lines
end

return { Column = Column, Frame = Frame, Row = Row }
