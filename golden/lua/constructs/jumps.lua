for n = 1, 6 do
  if n % 2 == 0 then goto continue end
  print(n)
  ::continue::
end

local tries = 0
repeat
  tries = tries + 1
until tries >= 3

if tries == 3 then goto done end
print("gave up early")
::done::

local function gcd(a, b)
  if b == 0 then return a end
  return gcd(b, a % b)
end
print(gcd(84, 36))
