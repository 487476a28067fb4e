-- Gives: next_iteration(
function f(t, g) for _, item in ipairs(t) do g(item) end end
