-- Gives: a % b
function f(a, b) return a % b end
