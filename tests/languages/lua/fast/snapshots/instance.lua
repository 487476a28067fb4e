-- Gives: starting_class(
function f(class, x) return setmetatable({x = x}, class) end
