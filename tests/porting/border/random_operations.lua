-- Each line is a series of operations on one table, and what each left. A port ends the
-- line early where it refuses one, which it may only if that has another type.
local values, show = require "values", require "show"

local seed = tonumber(os.getenv "BORDER_SEED" or 1)
local function random(n)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 65536 % n + 1
end
local function pick(list) return list[random(#list)] end

local ANY = {1, 2, 3, 4, 5, 0, -1, 70, 2.0, 2.5, "a", "é", "name", "from", true, false}
local NUMBERS, NAMES = {1, 2, 3, 4, 5, 6, 0, -1, 2.0}, {"a", "b", "é", "size_", "meta_"}
local SUBJECTS = {
  {make = function() return values.list(random(5) - 1) end, items = {1, 2, 3, 9}},
  {make = function() return values.list(60 + random(5)) end, items = {1, 2, 3, 9}},
  {make = function() return values.push({3, 1}, 2) end, items = {1, 2, 3, 9}},
  {make = values.fresh_list, items = {1, 2, 3, 9}},
  {make = values.words, items = NAMES},
  {make = values.flags, items = {true, false}},
  {make = values.sparse, items = {1, 2, 3, 9}},
  {make = values.by_name, keys = NAMES, items = {1, 2, 3}},
  {make = values.by_number, keys = NUMBERS, items = {1, 2, 3}},
  {make = values.by_anything, keys = {1, 2, 3, "a", false}, items = {1, 0, true, false, "é"}},
  {make = values.numbers_seen, keys = NUMBERS, items = {true}},
  {make = values.item, keys = {"from"}, items = NAMES},
  {make = function() return values.Square:new(2) end, keys = {"label"}, items = NAMES},
}

-- The length of a table with no holes. That of any other may be any border.
local function length(t)
  local n, count = #t, 0
  assert((n == 0 or t[n] ~= nil) and t[n + 1] == nil and rawlen(t) == n)
  for key in pairs(t) do
    if math.type(key) == "integer" and key > 0 then count = count + 1 end
    if math.type(key) == "integer" and key > n then return nil end
  end
  return count == n and n or nil
end

local function before(a, b) return tostring(a) < tostring(b) end

local FOR_SEQUENCES = {
  function(t, n, item) t[#t + 1] = item end,
  function(t, n, item) table.insert(t, item) end,
  function(t, n, item) table.insert(t, random(n + 1), item) end,
  function(t, n, item) rawset(t, random(n + 1), item) end,
  function(t, n) t[#t] = nil end,
  function(t, n) return table.remove(t) end,
  function(t, n) return table.remove(t, random(n + 1)) end,
  function(t, n) table.sort(t, before) end,
  function(t, n) if type(t[1]) ~= "boolean" then return (pcall(table.sort, t)) end end,
  function(t, n) return {table.unpack(t, random(2), random(n + 1))} end,
  function(t, n) return (pcall(table.concat, t)) and table.concat(t, "/") end,
  function(t, n) table.move(t, random(n + 1), n, random(n + 1)) end,
  function(t, n, item) table.move({item, item}, 1, 2, random(n + 1), t) end,
  function(t, n) for i = n, random(n + 1), -1 do t[i] = nil end end,
}
local FOR_KEYS = {
  function(t, key, item) t[key] = item end,
  function(t, key, item) rawset(t, key, item) end,
  function(t, key) t[key] = nil end,
  function(t, key) rawset(t, key, nil) end,
}
local FOR_ALL = {
  function(t) local key = pick(ANY) return {t[key], rawget(t, key), t.a, t.from} end,
  function(t) local copy = {} for key, item in pairs(t) do copy[key] = item end return copy end,
  function(t) local copy = {} for i, item in ipairs(t) do copy[i] = item end return copy end,
  function(t)
    local copy, key, item = {}, next(t)
    while key ~= nil do
      assert(copy[key] == nil)
      copy[key], t[key] = item, item
      for _ in next, t do end
      key, item = next(t, key)
    end
    return copy
  end,
}
local FOR_MAPS = {
  function(t)
    local seen, kept = {}, pick(ANY)
    for key, item in (random(2) == 1 and next or function(...) return next(...) end), t do
      assert(seen[key] == nil)
      seen[key] = item
      if key ~= kept then t[key] = nil end
      assert(key ~= kept or next(t) ~= nil)
    end
    return seen
  end,
  function(t) while next(t) ~= nil do t[next(t)] = nil end end,
}
local WILD = {
  function(t) t.a = pick(ANY) end,
  function(t) t.name = nil end,
  function(t) setmetatable(t, {__index = {a = "inherited"}}) end,
  function(t) setmetatable(t, {label = true}) return getmetatable(t) end,
}

local function step(subject, t, is_wild)
  local item, choice = pick(is_wild and ANY or subject.items), random(8)
  local is_record = subject.keys and #subject.keys == 1
  if choice == 1 then return pick(FOR_ALL)(t) end
  if choice == 2 and is_wild then return pick(WILD)(t) end
  if choice == 3 and (is_wild or subject.keys and not is_record) then
    return pick(FOR_MAPS)(t)
  end
  if choice < 7 and (is_wild or subject.keys) then
    return pick(FOR_KEYS)(t, pick(is_wild and ANY or subject.keys), item)
  end
  local n = length(t)
  if n and (is_wild or not subject.keys or subject.keys == NUMBERS) then
    return pick(FOR_SEQUENCES)(t, n, item)
  end
end

local first_seed = seed
for trial = 1, tonumber(os.getenv "BORDER_TRIALS" or 260) do
  seed = first_seed * 100003 + trial * 7919
  local subject, may_be_wild = SUBJECTS[trial % #SUBJECTS + 1], trial % 2 == 0
  local t = subject.make()
  io.write(may_be_wild and "wild " or "typed ", trial)
  local is_whole = attempt(function()
    for _ = 1, 12 do
      io.write(" | ", show(step(subject, t, may_be_wild and random(4) == 1)), " ", show(t))
    end
  end)
  print(is_whole and "" or " refused")
end
