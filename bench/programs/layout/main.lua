-- Build trees of text widgets and lay them out at several widths.
local containers = require("ui.containers")
local leaves = require("ui.leaves")

local Column, Frame, Row = containers.Column, containers.Frame, containers.Row

local SIZE = tonumber(arg[1]) or 2000
local GOODS = { "brass hinge", "oak plank", "copper wire", "linseed oil", "glass pane" }
local NOTE = "Order ${number} holds ${count} lines and comes to ${total} cents. It leaves "
  .. "the ${depot} depot once every line is picked, and any shortfall follows at no charge."

local function invoice(number)
  local items, total = Frame:new({ title = "items", weight = 2 }), 0
  local count = 4 + number % 5
  for i = 1, count do
    local cents = number * i * 137 % 50000
    total = total + cents
    items:add(Row:new({
      gap = " | ",
      leaves.Label:new({ text = i .. ". " .. GOODS[(number + i) % #GOODS + 1], weight = 2 }),
      leaves.Gauge:new({ percent = (number + i * 17) % 101, weight = 2 }),
      leaves.Money:new({ cents = cents }),
    }))
  end
  local values = {
    number = number, count = count, total = total,
    depot = number % 2 == 0 and "north" or "south",
  }
  return Column:new({
    leaves.Heading:new({ text = "statement of order number " .. number }),
    Row:new({
      items,
      Frame:new({
        title = "notes",
        leaves.Paragraph:new({ template = NOTE, values = values, padding = 1 }),
        leaves.Money:new({ cents = total, padding = 1 }),
      }),
    }),
  })
end

local widgets, bytes, page = 0, 0, nil
for number = 1, SIZE do
  local root = invoice(number)
  widgets = widgets + root:count()
  for width = 72, 120, 16 do
    page = table.concat(root:render(width), "\n")
    bytes = bytes + #page
  end
end
print(page)
print(widgets .. " widgets, " .. bytes .. " bytes")
