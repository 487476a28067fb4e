-- Gives: len(t1) == 2
function f(g)
  local a, b = g()
  return b, a
end
