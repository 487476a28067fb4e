-- Gives: X_Y_SHAPE()
function f(x) return {x = x, y = 0} end
