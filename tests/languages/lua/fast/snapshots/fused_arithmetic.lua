-- Gives: wrap_or_poison
function f(a, b) return a.x * b.x + a.y * b.y end
