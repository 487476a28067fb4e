-- Gives: x > -9e18
function f(x)
  local whole = math.floor(x)
  return whole
end
