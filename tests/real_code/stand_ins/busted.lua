-- As much of busted as bump's specs use: lua busted.lua
local befores, names, failures = {}, {}, 0

function describe(name, body)
  local count = #befores
  names[#names + 1] = name
  body()
  names[#names] = nil
  while #befores > count do table.remove(befores) end
end

function before_each(setup)
  befores[#befores + 1] = setup
end

function it(name, body)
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

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" or a == b then return a == b end
  for key, value in pairs(a) do
    if not same(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

local function check(holds, expectation)
  if not holds then error("expected " .. expectation, 3) end
end

local calls = {}

spy = {}

function spy.on(object, name)
  local original = object[name]
  local function watched(...)
    calls[watched] = calls[watched] + 1
    return original(...)
  end
  calls[watched] = 0
  object[name] = watched
end

local plain_assert = assert

assert = setmetatable({
  same = function(a, b) check(same(a, b), "the same contents") end,
  equal = function(a, b) check(a == b, "equal values") end,
  error = function(action) check(not pcall(action), "an error") end,
  is_true = function(value) check(value == true, "true") end,
  is_false = function(value) check(value == false, "false") end,
  is_nil = function(value) check(value == nil, "nil") end,
  truthy = function(value) check(value, "a true value") end,
  spy = function(watched)
    local function called(count) check(calls[watched] == count, count .. " calls") end
    return { was = { called = called } }
  end,
}, { __call = function(_, ...) return plain_assert(...) end })
assert.equals, assert.is_error = assert.equal, assert.error

require("spec.bump_spec")
require("spec.rect_spec")
require("spec.responses_spec")
require("spec.World_spec")

if failures > 0 then os.exit(1) end
