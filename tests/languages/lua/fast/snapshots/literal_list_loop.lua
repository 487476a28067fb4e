-- Gives: each_argument(
function f(a, g) for _, item in ipairs({a, 2}) do g(item) end end
