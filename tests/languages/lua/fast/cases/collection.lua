-- Classes neither keep objects alive, nor go stale when they are resurrected.

case("gc late", function()
  local mt = {}
  heat(mt)
  local n = 0
  mt.__gc = function() n = n + 1 end
  for i = 1, 10 do
    setmetatable({ a = i }, mt)
  end
  collectgarbage()
  collectgarbage()
  return n
end)

case("weak parent", function()
  local P = { v = {} }
  local o = heat({ __index = P, k = 1 })[12]
  setmetatable(P, { __mode = "v" })
  collectgarbage()
  return o.v
end)

case("weak parent late", function()
  local m = {}
  local P = setmetatable({ v = {} }, m)
  local o = heat({ __index = P, k = 1 })[12]
  m.__mode = "v"
  collectgarbage()
  return o.v
end)

case("class frees", function()
  local w = setmetatable({}, { __mode = "k" })
  do
    local P = {}
    P.__index = P
    P.self = P
    heat(P)
    w[P] = 1
  end
  collectgarbage()
  return next(w)
end)

case("resurrect", function()
  local out
  do
    local P = { v = 1 }
    P.__index = P
    local o = heat(P)[12]
    setmetatable({ o }, {
      __gc = function(h)
        local o = h[1]
        getmetatable(o).v = 2
        out = o.v
      end,
    })
  end
  collectgarbage()
  return out
end)

case("resurrect borrow", function()
  local out
  do
    local P = { v = 1 }
    local o
    for i = 1, 12 do
      o = setmetatable({}, { __index = P })
    end
    o.me = o
    setmetatable({ o }, {
      __gc = function(h)
        local o = h[1]
        getmetatable(o).__index = { v = 2 }
        out = o.v
      end,
    })
  end
  collectgarbage()
  return out
end)

case("ephemeron class", function()
  local w = setmetatable({}, { __mode = "k" })
  local k = {}
  do
    local P = { v = 1 }
    P.__index = P
    w[k] = heat(P)[12]
  end
  collectgarbage()
  local o = w[k]
  getmetatable(o).v = 2
  return o.v
end)

case("ephemeron borrow", function()
  local w = setmetatable({}, { __mode = "k" })
  local k = {}
  do
    local P = { v = 1 }
    for i = 1, 12 do
      w[k] = setmetatable({}, { __index = P })
    end
  end
  collectgarbage()
  local o = w[k]
  getmetatable(o).__index = { v = 2 }
  return o.v
end)

case("copied value freed", function()
  local w = setmetatable({}, { __mode = "v" })
  local P = {}
  P.__index = P
  local o = heat(P)[12]
  P.big = {}
  w[1] = P.big
  P.big = nil
  collectgarbage()
  return w[1]
end)

case("weak metatable itself", function()
  local m = setmetatable({ __index = { v = 1 }, k = 1 }, { __mode = "v" })
  local o = heat(m)[12]
  collectgarbage()
  return o.v
end)

local function count(t)
  collectgarbage() collectgarbage()
  local found = 0
  for _ in pairs(t) do found = found + 1 end
  return found
end

case("a coroutine as a weak key of what refers to it", function()
  local tasks = setmetatable({}, { __mode = "k" })
  local function spawn(body)
    local co = coroutine.create(body)
    tasks[co] = { co = co }
    coroutine.resume(co)
    return co
  end
  local function spawn_all() spawn(function() end) spawn(coroutine.yield) end
  spawn_all()
  local kept = spawn(function() return coroutine.yield() end)
  return count(tasks), tasks[kept].co == kept, coroutine.resume(kept, "on")
end)

case("suspended coroutines that only their own stacks refer to", function()
  local seen, log = setmetatable({}, { __mode = "k" }), {}
  local function live(self) while true do self.age = self.age + 1 coroutine.yield() end end
  local bodies = {
    function(e) return function() live(e) end end,
    function() return live end,
    function(e) return function() xpcall(function() live(e) end, print) end end,
    function() return function(self) pcall(live, self) end end,
    function(e)
      return function()
        local guard <close> = setmetatable({}, { __close = function() log[1] = "closed" end })
        for _ = 1, 2 do live(e) end
      end
    end,
  }
  local function spawn(body)
    local e = { age = 0 }
    e.step, seen[e] = coroutine.wrap(body(e)), true
    e.step(e)
    return e
  end
  local function spawn_all() for _, body in ipairs(bodies) do spawn(body) end end
  spawn_all()
  local kept = spawn(bodies[1])
  local left = count(seen)
  kept.step()
  return left, kept.age, log[1]
end)

case("a finalizer may use the coroutines of its object", function()
  local log, saved = {}, nil
  local function make()
    local e = {}
    e.fresh = coroutine.create(function() return coroutine.running() == e.fresh end)
    e.co = coroutine.create(function()
      local guard <close> = setmetatable({}, { __close = function() log[#log + 1] = "closed" end })
      coroutine.yield(coroutine.yield() .. "y")
      coroutine.yield(e and "again")
    end)
    coroutine.resume(e.co)
    setmetatable(e, { __gc = function(self)
      log[#log + 1] = select(2, coroutine.resume(self.co, "x"))
      log[#log + 1] = tostring(select(2, coroutine.resume(self.fresh)))
      saved = self.co
    end })
  end
  make()
  count({})
  log[#log + 1] = select(2, coroutine.resume(saved))
  local seen = setmetatable({ [saved] = true }, { __mode = "k" })
  saved = nil
  return table.concat(log, " "), count(seen), #log
end)
