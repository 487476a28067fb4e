-- Gives: .array_[i] = 
function f(t, i) t[i] = true end
