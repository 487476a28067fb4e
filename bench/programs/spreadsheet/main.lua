-- A spreadsheet of sales that is edited, recalculated and redrawn.
local Sheet = require("sheet")

local SIZE = tonumber(arg[1]) or 7000
local ROWS = 40

local seed = 3
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local sheet = Sheet()
sheet:set("T1", "0.25")
for row = 1, ROWS do
  sheet:set("A" .. row, tostring(random(20)))
  sheet:set("B" .. row, random(90) .. ".5")
  sheet:set("C" .. row, ("A%d * B%d * ( 1 + T1 )"):format(row, row))
  sheet:set("D" .. row, ("D%d + C%d"):format(row - 1, row))
  sheet:set("E" .. row, ("C%d / A%d - B%d"):format(row, row, row))
  sheet:set("F" .. row, ("AVERAGE(C%d:C%d)"):format(math.max(1, row - 4), row))
end
for column, name in ("A=SUM B=AVERAGE C=SUM D=MAX E=AVERAGE F=MAX"):gmatch("(%u)=(%u+)") do
  sheet:set(column .. ROWS + 1, ("%s(%s1:%s%d)"):format(name, column, column, ROWS))
end

local errors = 0
for step = 1, SIZE do
  local row, action = random(ROWS) + 1, random(20)
  if action < 9 then
    sheet:set("A" .. row, tostring(random(20)))
  elseif action < 14 then
    sheet:set("B" .. row, ("%d.25 + A%d / 4"):format(random(90), random(ROWS) + 1))
  elseif action < 15 then
    sheet:set("T1", random(30) .. " / 128")
  else
    sheet:undo()
  end
  local screen = sheet:line(row) .. "\n" .. sheet:line(ROWS + 1)
  if screen:find("#", 1, true) then errors = errors + 1 end
  if step % 500 == 0 then print(screen) end
end
print(("%d cells computed, %d screens with errors"):format(sheet.computed, errors))
