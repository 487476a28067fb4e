-- Gives: fill(
function f(t, n) for i = 1, n do t[i] = 0 end end
