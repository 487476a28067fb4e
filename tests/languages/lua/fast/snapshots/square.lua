-- Gives: 1.0) * t
function f(a) return a ^ 2 end
