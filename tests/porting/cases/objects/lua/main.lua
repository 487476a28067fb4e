local library = require("shelf")
local Crate, Shelf = library.Crate, library.Shelf
local part, n = tonumber(arg[1]), tonumber(arg[2])

-- Gives its argument back, by way of dynamic code.
local function hidden(value) return rawget(setmetatable({ value }, {}), 1) end

local function mock()
  local shelf = Shelf.new()
  shelf:add(Crate.new(n))
  shelf:add({ _weight = 2 })
  print(shelf:total())
end

local function through_dynamic_code()
  local crate = hidden(n > 5 and { _weight = 1, weigh = function() return 0 end } or Crate.new(n))
  print(crate:weigh())
end

local function counted_results()
  local found = hidden({ Shelf.new() })
  for _, name in ipairs({ "crate_of" }) do
    print(select("#", found[1][name](found[1], 0)), select("#", found[1][name](found[1], 2)))
  end
  local crate = Shelf.new():crate_of(n)
  print(crate and crate:weigh())
end

local function caught_fault()
  print((pcall(hidden(library.difference), Crate.new(n))))
  print(library.difference(Crate.new(n), Crate.new(1)))
end

local function checked_arguments()
  local shelves = hidden({ Shelf.new() })
  local name = n > 1 and "label" or "mark"
  shelves[1][name](shelves[1], n > 5 and "top" or n > 1 and n or n > 0 or {})
  print(shelves[1].text, type(shelves[1].sign))
end

local function count(anything)
  local size = 0
  for _ in pairs(anything) do size = size + 1 end
  return size
end

local function unlike_tables()
  local ages, names = { ada = n }, { ada = "Ada" }
  print(count(ages), count(names), count({ n }))
  print(ages.ada + 1, names.ada:upper())
end

local function selected(...)
  local value = select(2, ...)
  return value
end

local function selection() print(selected(hidden(n)), selected(true, hidden({ n })[1])) end

local parts = {
  mock, through_dynamic_code, counted_results, caught_fault, checked_arguments,
  unlike_tables, selection,
}
for number, run in ipairs(parts) do
  if part == 0 or part == number then run() end
end
