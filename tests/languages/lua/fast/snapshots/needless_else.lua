-- Gives: if a < b:
function f(a, b)
  if a < b then return 1 else return 2 end
end
