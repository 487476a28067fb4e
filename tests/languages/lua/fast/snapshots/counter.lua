-- Gives: n < 1073741823
function f(more)
  local n = 0x4000000000000000
  while more() do n = n + 1 end
  return n
end
