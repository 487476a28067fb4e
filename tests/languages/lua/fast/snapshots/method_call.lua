-- Gives: object.update
function f(object) object:update(1) end
