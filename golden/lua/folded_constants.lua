-- Lua's compiler folds constants, which changes what its messages can name.
local function failure(action)
  print((select(2, pcall(action)):gsub("^.-:%d+: ", "")))
end

local negative <const> = -1
local copy <const> = negative
local key <const> = "size"
local nothing, shape = nil, {}
failure(function() negative() end)
failure(function() copy.x = 1 end)
failure(function() return shape[key].x end)
failure(function() return -(true and nothing) end)
failure(function() return #(nil or nothing) end)
failure(function() return #(nothing or nothing) end)
failure(function() return #(shape and nil or nothing) end)

-- It never folds a concatenation, so a long result is a string of its own.
local whole = "aaaaaaaaaaaaaaaaaaaaaaaaabbbbbbbbbbbbbbbbbbbbbbbbb"
local joined = "aaaaaaaaaaaaaaaaaaaaaaaaa" .. "bbbbbbbbbbbbbbbbbbbbbbbbb"
print(whole == joined, ("%p"):format(whole) == ("%p"):format(joined))

-- Only the last constant of a statement is folded, even if its value had effects.
local kept <const>, gone <const> = nil, tostring(shape) and false or true
failure(function() return #kept end)
failure(function() return #gone end)

-- Some expressions of constants alone are still left to run time.
local skipped <const> = nil and false
local endless <const> = 1 / 0
local zero <const> = 0.5 - 0.5
failure(function() return skipped.field end)
failure(function() return endless.field end)
failure(function() return zero.field end)
