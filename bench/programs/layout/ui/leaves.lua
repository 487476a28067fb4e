local Widget = require("ui.widget")
local text = require("ui.text")

local Label = Widget:extend({ align = "left" })

function Label:content() return self.text end

function Label:paint(width)
  return { text.fit(self:content(), width, self.align) }
end

local Heading = Label:extend({ align = "centre" })

function Heading:content() return text.title(self.text) end

local Money = Label:extend({ align = "right" })

function Money:content()
  return string.format("$%d.%02d", self.cents // 100, self.cents % 100)
end

local Paragraph = Label:extend()

function Paragraph:init() self.text = text.expand(self.template, self.values) end

function Paragraph:paint(width)
  local lines = text.wrap(self:content(), width)
  for i = 1, #lines do lines[i] = text.fit(lines[i], width, self.align) end
  return lines
end

local Gauge = Widget:extend({ fill = "#" })

function Gauge:paint(width)
  local room = width - 7
  local filled = room * self.percent // 100
  local bar = self.fill:rep(filled) .. ("."):rep(room - filled)
  return { ("[%s] %3d%%"):format(bar, self.percent) }
end

return { Label = Label, Heading = Heading, Money = Money, Paragraph = Paragraph, Gauge = Gauge }
