local old, new = {}, {}
local t = old
local function switch() t = new return 1 end
local function assign()
  local ignored
  ignored, t, t.late = switch(), old, "late"
  t.early, ignored, t = "early", switch(), old
end
assign()
print(old.late, new.late, old.early, new.early)
