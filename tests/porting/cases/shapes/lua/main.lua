local shapes = require("shapes")

local function tally(figures)
  local totals, seen = {}, {}
  for _, figure in ipairs(figures) do
    totals[figure.name] = (totals[figure.name] or 0) + figure:area()
    seen[figure] = true
  end
  return { totals = totals, seen = seen }
end

local n = tonumber(arg[2])
local frame = shapes.Box.new(n + 4, 5)
frame.hole = shapes.Square.new(n)
local figures = { frame, shapes.Box.new(n) }
for side = 1, n do figures[#figures + 1] = shapes.Square.new(side) end
for i, figure in ipairs(figures) do print(i, figure:describe()) end

local summary = tally(figures)
print(summary.totals.box, summary.totals.square or "no squares", summary.seen[frame])
