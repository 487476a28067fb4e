goto skip
local a = 1
::skip::
print(a)
