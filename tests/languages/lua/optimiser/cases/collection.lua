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
