-- Gives: s[i - 1]
function f(s, i)
  local letter = s:sub(i, i)
  return letter
end
