-- Gives: .array_.append(
function f(t, item) table.insert(t, item) end
