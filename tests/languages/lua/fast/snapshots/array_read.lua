-- Gives: .array_[i]
function f(t, i) return t[i] end
