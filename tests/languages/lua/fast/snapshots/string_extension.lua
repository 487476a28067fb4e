-- Gives: s += 
function f(s, piece)
  s = s .. piece
  return s
end
