-- Gives: callee_in_fallback(
function f(g, a)
  local b = g(a)
  return b
end
