-- Gives: except AttributeError
function f(point) return point.x end
