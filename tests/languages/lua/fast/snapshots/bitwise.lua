-- Gives: a & 255 ^ b
function f(a, b) return (a & 255) ~ b end
