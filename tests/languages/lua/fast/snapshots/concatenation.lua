-- Gives: CONCAT_TYPES
function f(name, count) return name .. ": " .. count end
