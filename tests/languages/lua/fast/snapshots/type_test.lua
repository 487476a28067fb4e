-- Gives: isinstance(value, Table)
function f(value) return type(value) == "table" end
