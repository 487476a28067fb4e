-- Gives: copy_all(
function f(from, to) for k, v in pairs(from) do to[k] = v end end
