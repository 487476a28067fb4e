-- Loops that copy or fill a table.

local function listed(t)
  local entries = {}
  for key, value in next, t do entries[#entries + 1] = tostring(key) .. "=" .. tostring(value) end
  table.sort(entries)
  return "{" .. table.concat(entries, " ") .. "}"
end

local function copy(source, target)
  for key, value in pairs(source) do target[key] = value end
  return listed(target)
end

local function fill(t, limit, item)
  for i = 1, limit do t[i] = item end
  return listed(t)
end

local function shapes()
  return {
    {}, { 1, 2, 3 }, { 1, nil, 3 }, { x = 1, y = 2 }, { 4, x = 5, [3] = 6, [0] = 7 },
    { [2] = "two", [true] = false }, setmetatable({ x = 8 }, { __index = { 9, z = 9 } }),
    setmetatable({}, { __newindex = function(t, key) rawset(t, key, "diverted") end }),
    setmetatable({ 1 }, { __pairs = function() return next, { other = 1 } end }),
  }
end

case("copying any table into any other", function()
  local results = {}
  for from = 1, #shapes() do
    for to = 1, #shapes() do
      local source, target = shapes()[from], shapes()[to]
      results[#results + 1] = copy(source, target) .. listed(source)
      target[1], target.x = "apart", "apart"
      results[#results + 1] = listed(source)
    end
  end
  return table.concat(results)
end)

case("copying into a class, into itself, and what is not a table", function()
  local Class = {}
  local object = heat({ __index = Class })[12]
  local own = { x = 1 }
  copy({ method = "mixed in" }, Class)
  return object.method, copy(own, own), select(2, pcall(copy, own)),
    select(2, pcall(copy, nil, own)), pcall(copy, {}, {})
end)

case("a replaced pairs decides what is copied", function()
  local original = pairs
  _G["pa" .. "irs"] = ipairs
  local copied = copy({ 1, x = 2 }, {})
  _G["pa" .. "irs"] = original
  return copied
end)

case("filling any table to any limit", function()
  local results = {}
  for _, limit in ipairs({ -1, 0, 1, 2, 2.5, 5 }) do
    for _, t in ipairs(shapes()) do results[#results + 1] = fill(t, limit, false) end
    for _, t in ipairs(shapes()) do results[#results + 1] = fill(t, limit, nil) end
  end
  local row = {}
  for i = 1, 3 do row[i] = 0 end
  row[#row + 1] = 1
  return table.concat(results), listed(row), select(2, pcall(fill, nil, 1, 1)),
    pcall(fill, {}, "many", 1)
end)

case("a nil _ENV is no table", function()
  local pairs, pcall, select = pairs, pcall, select
  local _ENV = nil
  local function copy(source) for key, value in pairs(source) do _ENV[key] = value end end
  local function fill() for i = 1, 3 do _ENV[i] = 0 end end
  return pcall(copy, {}), select(2, pcall(copy, { 1 })), pcall(fill)
end)
