-- As much of telescope as Jumper's specs use: lua telescope.lua
local befores, names, failures = {}, {}, 0

-- Jumper is written for Lua 5.1.
unpack = table.unpack

function context(name, body)
  local count = #befores
  names[#names + 1] = name
  body()
  names[#names] = nil
  while #befores > count do table.remove(befores) end
end

function before(setup)
  befores[#befores + 1] = setup
end

function test(name, body)
  local ok, problem = pcall(function()
    for _, setup in ipairs(befores) do setup() end
    body()
  end)
  local title = table.concat(names, " ") .. " " .. name
  if ok then
    print("ok " .. title)
  else
    failures = failures + 1
    print("FAILED " .. title .. ": " .. tostring(problem))
  end
end

local function check(holds, expectation)
  if not holds then error("expected " .. expectation, 3) end
end

function assert_equal(a, b) check(a == b, "equal values") end
function assert_not_equal(a, b) check(a ~= b, "different values") end
function assert_true(value) check(value == true, "true") end
function assert_false(value) check(value == false, "false") end
function assert_nil(value) check(value == nil, "nil") end
function assert_not_nil(value) check(value ~= nil, "a value") end
function assert_type(value, name) check(type(value) == name, "a " .. name) end
function assert_less_than(a, b) check(a < b, "less") end
function assert_lte(a, b) check(a <= b, "no more") end
function assert_greater_than(a, b) check(a > b, "more") end
function assert_gte(a, b) check(a >= b, "no less") end

-- The specs mostly pass it the results of a `pcall`, and it fails to call any of those.
function assert_error(action) check(not pcall(action), "an error") end

require("specs.bheap_specs")
require("specs.grid_specs")
require("specs.heuristics_specs")
require("specs.node_specs")
require("specs.path_specs")
require("specs.pathfinder_specs")

if failures > 0 then os.exit(1) end
