-- What a speculation leaves behind when it is redone, and what it must not skip.

local function logging(value)
  local log, metatable = {}, {}
  for _, event in ipairs { "index", "add", "mul", "lt", "eq", "len" } do
    metatable["__" .. event] = function()
      log[#log + 1] = event
      return value
    end
  end
  return setmetatable({}, metatable), function() return table.concat(log, " ") end
end

case("a long sum wraps at either end", function()
  local function sums(is_small)
    local a, b, low, high = 5, 3, -0x7000000000000001, 0x7000000000000001
    if is_small then a, b, low, high = 7, -4, 3, 3 end
    local up = a % b * low + a % b * low + a % b * low + a % b * low + a % b * low + 1
    local down = a % b * high + a % b * high + a % b * high + a % b * high
      + a % b * high - 1
    return up, down
  end
  return sums(true), sums(false)
end)

case("inner parts wrap before they meet a float", function()
  local function formulas(a, b)
    return a * a + b, -a / b, (a * a) ^ 2, (a + a) // 3 * b, ((a << 63) << 63 | a) / b
  end
  return formulas(math.mininteger, 0.5), formulas(math.maxinteger, 0.5)
end)

case("metamethods run once before an error", function()
  local o, logged = logging(2)
  local _, message = pcall(function() return o.x * o.y + #o + (o < o and o.z.w) end)
  return message, logged()
end)

case("a metamethod assigns an earlier operand", function()
  local a = 1
  local t = setmetatable({}, { __index = function() a = a + 10 return 1 end })
  return a + t.x, a * 2 + t.x, a < t.x + 25, a .. t.x, a % t.x
end)

case("a table as a key that was used as a number", function()
  local key, logged = logging(1)
  local function use(t, k)
    local following = k + 1
    t[k] = 3
    t[k], t[following] = t[following], t[k]
    return t[1], t[k]
  end
  return use({ 1, 2 }, key), logged()
end)

case("a byte past the end", function()
  local function uses(s, i) return s:byte(i) == nil, math.max(2, s:byte(i)) + 1 end
  return select(2, pcall(function(s) return s:byte(1) + 1 end, "")), uses("", 1)
end)

case("an environment that is not a table", function()
  local messages = {}
  for _, source in ipairs { "x = x + 1", "return f(x)", "return real", "x, y = y, x" } do
    for _, environment in ipairs { 5, "text", print } do
      local chunk = load("for _ = 1, 1 do " .. source .. " end", "=c", "t", environment)
      messages[#messages + 1] = tostring(select(2, pcall(chunk)) or nil)
    end
  end
  return table.concat(messages, "; ")
end)

case("keys that a division may have made floats", function()
  local function ancestors(heap, index, found)
    found[#found + 1] = tostring(heap[index])
    heap[index] = heap[index] and heap[index] + 1
    if index <= 1 then return table.concat(found, " ") end
    return ancestors(heap, index % 2 == 0 and index / 2 or (index - 1) / 2, found)
  end
  local heap = { 10, 20, 30, 40, 50, 60, 70 }
  return ancestors(heap, 7, {}), ancestors(heap, 8, {}), ancestors(heap, 2.5, {}), #heap
end)
