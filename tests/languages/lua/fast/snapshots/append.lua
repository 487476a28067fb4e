-- Gives: .array_.append(
function f(t, item) t[#t + 1] = item end
