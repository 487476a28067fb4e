-- A nil or NaN key fails at once, before any later field is evaluated.
local function noted(value)
  print("evaluated", value)
  return value
end
local function build(key)
  return {
    noted("item"),
    [key] = noted("value"),
    later = noted("later"),
  }
end
print(build("fine").fine)
print(pcall(build, nil))
print(pcall(build, 0 / 0))
