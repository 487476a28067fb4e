-- Gives: range(1, n + 1)
function f(n, g) for i = 1, n do g(i) end end
