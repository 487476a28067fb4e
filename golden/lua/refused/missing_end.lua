local function greet(name)
  if name then
    print("hello " .. name)
end
