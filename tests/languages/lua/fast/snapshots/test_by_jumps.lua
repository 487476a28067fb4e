-- Gives: break
function f(a, b)
  if a.x < b then b = 0 end
  return b
end
