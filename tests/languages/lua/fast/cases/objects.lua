-- Making objects, and clearing their fields.

local function listed(t)
  local entries = {}
  for key, value in next, t do entries[#entries + 1] = key .. "=" .. tostring(value) end
  table.sort(entries)
  return table.concat(entries, " ")
end

case("Python's keywords as fields and methods", function()
  local Move = { None = 0 }
  Move.__index = Move
  function Move:try(step) return self.from + step + self.None end
  local last
  for i = 1, 12 do
    last = setmetatable({ from = i, class = "m", is = nil }, Move)
    last.def, last["in"] = last:try(1), last.class
    last.class = nil
  end
  return listed(last), last["fr" .. "om"], pcall(function() return last.import.as end)
end)

case("each object has its own literal metatable", function()
  local Base = { kind = "base" }
  local function new(x) return setmetatable({ x = x }, { __index = Base }) end
  local all = {}
  for i = 1, 12 do all[i] = new(i) end
  local one, other = getmetatable(all[11]), debug.getmetatable(all[12])
  one.__index = { kind = "changed" }
  other.__call = function() return "called" end
  Base.extra = 5
  return one == other, one == getmetatable(all[11]), listed(new(1)), all[10].kind,
    all[11].kind, all[11].extra, all[12].extra, all[12](), (pcall(all[10])), new(2).kind
end)

case("a literal metatable on a class, a list, or with any parent", function()
  local function link(t, parent) return setmetatable(t, { __index = parent }) end
  local Root = { 10, 20, 30, name = "root" }
  local Middle, Sibling = link({}, Root), link({}, Root)
  local leaf
  for _ = 1, 12 do leaf = link({ 1 }, Middle) end
  local before = leaf.name
  getmetatable(Middle).__index = { name = "other" }
  return before, leaf.name, leaf[2], Sibling.name, Sibling[2], link({}, nil).x,
    link({}, function(_, key) return key end).y, link({}, "text").len == string.len,
    pcall(link, 5, Root)
end)

case("a replaced setmetatable gets tables of its own", function()
  local Base, seen, original = {}, {}, setmetatable
  local function new(x)
    local o = { x = x }
    o.y = 2
    setmetatable(o, { __index = Base })
    return o
  end
  for i = 1, 12 do new(i) end
  _G["set" .. "metatable"] = function(t, metatable)
    seen[#seen + 1], metatable.mark = metatable, listed(t)
    return "ignored"
  end
  local a, b = new(1), new(2)
  _G["set" .. "metatable"] = original
  return seen[1] == seen[2], seen[1].mark, listed(b), getmetatable(a), new(3).mark
end)

case("a record is filled before its metatable applies", function()
  local log = {}
  local function note(value) log[#log + 1] = tostring(value) return value end
  local Class = { y = "inherited" }
  local function new(metatable, x)
    local o = { x = x, a = note(1) }
    x = note(2)
    o.y = note(nil)
    metatable.__index = Class
    o.z = x
    return setmetatable(o, note(3) and metatable)
  end
  local plain, guarded = {}, { __newindex = function() error("too early") end }
  for _ = 1, 8 do new(plain, 0) new(guarded, 0) end
  log = {}
  return listed(new(plain, 7)), listed(new(guarded, 8)), new(plain).y, table.concat(log)
end)

case("a record that is seen before it gets its metatable", function()
  local Class = { x = "inherited" }
  Class.__index = Class
  local shared
  local function look() return shared and shared.x end
  local function read()
    local o = { y = 1 }
    o.seen = o.x
    o.y = nil
    return setmetatable(o, Class)
  end
  local function assigned()
    shared = { x = 4 }
    shared.seen = look()
    return setmetatable(shared, Class)
  end
  local function twice()
    local o = { y = 1, z = 2 }
    o.y = nil
    o.z = 3
    setmetatable(o, Class)
    return o
  end
  for _ = 1, 12 do read() assigned() twice() end
  return listed(read()), listed(assigned()), listed(twice())
end)

case("clearing a field of any kind of value", function()
  local log = {}
  local function clear(t) t.x = nil end
  local function copy(t, from) t.x = from.absent end
  local Class = { x = "inherited" }
  Class.__index = Class
  local objects = heat(Class)
  clear(objects[12])
  clear(objects[12])
  copy(objects[11], {})
  Class.__newindex = function(t, key, value)
    log[#log + 1] = key .. "=" .. tostring(value)
    setmetatable(t, nil)
    t.x = "set by the handler"
  end
  clear(objects[12])
  clear(objects[10])
  local inherited = objects[10].x
  clear(Class)
  return inherited, objects[11].x, objects[12].x, table.concat(log),
    select(2, pcall(clear, print)), select(2, pcall(copy, "text", {})), pcall(clear)
end)

case("clearing a field during a walk", function()
  local function drop(t) t.a = nil t.b = nil t.c = nil end
  local t, turns = { a = 1, b = 2, c = 3 }, 0
  local key = next(t)
  drop(t)
  local u = { a = 1, b = 2, c = 3 }
  for each in pairs(u) do
    drop(u)
    turns = turns + (next(u, each) and 10 or 1)
  end
  return next(t, key), turns
end)

case("a class that changes after its first object", function()
  local function make(class, x) return setmetatable({ x = x }, class) end
  local Class = {}
  Class.__index = Class
  local first, log = make(Class, 1), {}
  function Class:double() return self.x * 2 end
  log[1] = first:double()
  Class.__newindex = function(t, key, value) rawset(t, key, value + 1) end
  local second = make(Class, 2)
  first.y, second.y = 10, 20
  Class.__index = function(_, key) return key .. "?" end
  Class.__metatable = "locked"
  local third = make(Class, nil)
  return log[1], listed(first), listed(second), third.x, first.double,
    getmetatable(third), pcall(setmetatable, third, nil)
end)

case("the first heirs of a class have metatables of their own", function()
  local Base = { greet = function() return "base" end }
  local function make() return setmetatable({}, { __index = Base }) end
  local one, other = make(), make()
  getmetatable(one).__index = { greet = function() return "one" end }
  return one:greet(), other:greet(), make():greet(),
    getmetatable(other) == getmetatable(make())
end)
