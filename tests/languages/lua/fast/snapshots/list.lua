-- Gives: .array_ = [None, a, 2]
function f(a) return {a, 2} end
