local function divide(a, b)
  if b == 0 then error("division by zero") end
  return a // b, a % b
end

local function check(n)
  if n < 0 then error("negative: " .. n, 2) end
end

local function direct(n)
  if n < 0 then error("blames pcall", 2) end
  return n
end

local function fetch(code)
  if code >= 400 then error({ status = code, text = "refused" }) end
  return code + 1
end

local function find(name)
  if name == "ely" then return 7, "miles" end
  return nil, "no " .. name
end

local function lookup(n)
  if n > 0 then return n end
end

local function attempt(a, b)
  return pcall(divide, a, b)
end

local function never() error("always") end

local function rarely(n)
  if n > 1 then error(n) end
end

local function run()
  for i = 0, 2 do
    local ok, quotient, remainder = pcall(divide, 7, i % 3)
    if ok then print(quotient + remainder) else print(quotient) end
  end
  if not pcall(divide, 1, 0) then print("failed") end
  local fine, why = pcall(function() check(-1) end)
  print(fine, why)
  print(pcall(direct, -1))
  print(pcall(direct, 4))
  for code = 399, 400 do
    local ok, result = pcall(fetch, code)
    if not ok then print(result.status, result.text) else print(result) end
  end
  local ok, miles = pcall(function()
    local distance, unit = assert(find("ely"))
    print(distance + 1, unit)
    local other = assert(find("rye"))
    return other
  end)
  print(ok, miles)
  for n = 0, 2 do
    local passed, message = pcall(function()
      local found = assert(lookup(n), "nothing")
      assert(found < 2, "too big: " .. found)
      assert(found == 0)
    end)
    if not passed then print(message) end
  end
  print(attempt(1, 0))
  print(attempt(9, 2))
  local handled, text = xpcall(divide, function(m) return "<" .. m .. ">" end, 1, 0)
  print(handled, text)
  -- An operand's error is not the inner call's to catch.
  local outer, inner = pcall(function()
    local reached = pcall(divide, divide(1, 0), 1)
    print("not reached", reached)
  end)
  print(outer, inner)
  local count = 0
  pcall(function()
    count = count + 1
    print(lookup(0) or error("bare", 0))
    count = count + 1
  end)
  print(count)
  print(pcall(function() assert(count == 0, ("%d"):format(count)) end))
  print(pcall(function() error(42) end))
  print(pcall(never))
  print(pcall(rarely, 1))
end

run()
