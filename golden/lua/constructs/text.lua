local function ruler(width)
  local line = ""
  for i = 1, width do
    line = line .. i % 10 .. "|"
  end
  return line
end

print("café", #"café", "\xff" < "a", ruler(4))
