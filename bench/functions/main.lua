-- Writes each case's nanoseconds, at each size, to the file that the argument names.
local cases = require("cases")

local SIZES = { 10, 1000, 20000 }
local LEAST_SECONDS = 0.004

local function seconds(run, count)
  local start = os.clock()
  for _ = 1, count do run() end
  return os.clock() - start
end

local function nanoseconds(run)
  run()
  local count, spent = 1, seconds(run, 1)
  while spent < LEAST_SECONDS do
    count = count * 3
    spent = seconds(run, count)
  end
  return math.min(spent, seconds(run, count), seconds(run, count)) / count * 1e9
end

local report = assert(io.open(arg[1], "w"))
for _, case in ipairs(cases) do
  report:write(case.name)
  for _, size in ipairs(case.is_sized and SIZES or { 0 }) do
    report:write(("\t%.0f"):format(nanoseconds(case.make(size))))
  end
  report:write("\n")
end
report:close()
for _, path in ipairs(cases.files) do os.remove(path) end
