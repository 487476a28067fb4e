-- Gives: index_metatable(
function f(t, parent) return setmetatable(t, {__index = parent}) end
