local function line_of(action)
  print((select(2, pcall(action)):match(":(%d+):")))
end

local function blame_caller()
  error("refused", 2)
end

-- A return from a generic for is never a tail call, so the caller is still there.
line_of(function()
  for _ in pairs({ 1 }) do
    return blame_caller()
  end
end)

line_of(function()
  local missing
  for _ = 1, 2 do
    local row = {
      "first",
      [missing] = "second",
    }
  end
end)
