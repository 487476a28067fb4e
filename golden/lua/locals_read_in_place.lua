-- An instruction reads a local only when it runs, after its other operand's effects.
local n = 1
local function bump()
  n = n + 10
  return n
end

print(n + bump())
print((nil or n) + bump())
print((n or 0) + bump())
print(n .. bump())
print(next({ [n] = bump() }))
