-- Inputs on either side of the library's shortcuts. The second round finds them cached.
local subjects = { "", "a", "ab ", " a", "b", "a)", "\0", ("ab "):rep(50) }
local patterns = { "a", "a)", "%S", "^%S", "^a?b", "^(a*)%s", "^()b+", "%s*$", "b?", "^", "(a)(b)", "^a-$" }
for _ = 1, 2 do
  for _, pattern in ipairs(patterns) do
    for _, subject in ipairs(subjects) do
      print(pcall(string.match, subject, pattern))
      print(subject:find(pattern))
      print(subject:find(pattern, -1))
      if pattern ~= "a)" then
        print(subject:gsub(pattern, "\\"))
        print(subject:gsub(pattern, "<%0>", 2))
        print(subject:gsub(pattern, function(first, second) return second or first end))
        for first, second in subject:gmatch(pattern) do io.write(first, second or "", ";") end
      end
    end
  end
end

local text = ("a\u{E9}\u{20AC}\u{1F600}"):rep(30)
for count = -125, 125, 3 do io.write(tostring(utf8.offset(text, count)), " ") end
for position, code in utf8.codes("ab\u{E9}cd") do print(position, code) end
print((pcall(function() for _ in utf8.codes("ab\x80") do end end)))

for _, numeral in ipairs({ ".", "1.", ".5", "1.2.3", "1.\xB2", "1e1." }) do print(tonumber(numeral)) end
print(tonumber("-zzzzzzzzzzzz", 36), tonumber("zzzzzzzzzzzzz", 36), tonumber("0x1", 16))

local packed = table.pack(nil, 2, nil)
print(packed.n, packed[2], table.pack().n, #table.pack(1, 2), next(table.pack()))

local padded = load(("do local function unused(t) return t.x + t.y end end\n"):rep(150) .. "return function(t) return t.z end", "=padded")()
local dumped = string.dump(padded)
print(#dumped < 2000, pcall(load(dumped)))
