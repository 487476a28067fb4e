local function divide(a, b)
  return a // b, a % b
end

local function count(...)
  return select("#", ...)
end

local quotient, remainder = divide(17, 5)
quotient, remainder = remainder, quotient
print(quotient, remainder, count(divide(9, 2)))

local ok, message = pcall(error, "no")
print(ok, message)
