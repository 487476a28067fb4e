-- Gives: tail_callee(
function f(g, a) return g(a) end
