-- Positional items are stored fifty at a time, each batch over the equal keys before it.
local t = {
  [1] = "early",
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
  23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41,
  42, 43, 44, 45, 46, 47, 48, 49, 50,
  [2] = "late", [3.0] = "float", [4] = nil, [51] = "too soon", 51,
}
print(t[1], t[2], t[3], t[4], t[5], t[51])
