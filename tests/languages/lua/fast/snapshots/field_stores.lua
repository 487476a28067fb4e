-- Gives: point_fields.y = 0
function f(point)
  point.x = 0
  point.y = 0
end
