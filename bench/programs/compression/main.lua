-- Compress a text with LZW, pack the codes into bytes, and undo both.
local SIZE = tonumber(arg[1]) or 150000
local WIDTH = 14
local WORDS = { "the", "quick", "river", "runs", "under", "a", "stone", "bridge", "and", "past", "mills" }

local function compress(text)
  local known, count, codes, prefix = {}, 256, {}, ""
  for code = 0, 255 do known[string.char(code)] = code end
  for i = 1, #text do
    local character = text:sub(i, i)
    local longer = prefix .. character
    if known[longer] then
      prefix = longer
    else
      codes[#codes + 1] = known[prefix]
      if count < 1 << WIDTH then known[longer], count = count, count + 1 end
      prefix = character
    end
  end
  codes[#codes + 1] = known[prefix]
  return codes
end

local function expand(codes)
  local known, count, pieces, previous = {}, 256, {}, nil
  for code = 0, 255 do known[code] = string.char(code) end
  for i, code in ipairs(codes) do
    local piece = known[code] or previous .. previous:sub(1, 1)
    if previous and count < 1 << WIDTH then
      known[count], count = previous .. piece:sub(1, 1), count + 1
    end
    pieces[i], previous = piece, piece
  end
  return table.concat(pieces)
end

local function pack(codes)
  local bytes, held, bits = {}, 0, 0
  for _, code in ipairs(codes) do
    held, bits = held | code << bits, bits + WIDTH
    while bits >= 8 do
      bytes[#bytes + 1] = string.char(held & 255)
      held, bits = held >> 8, bits - 8
    end
  end
  return table.concat(bytes) .. string.char(held)
end

local function unpack(data)
  local codes, held, bits = {}, 0, 0
  for i = 1, #data do
    held, bits = held | data:byte(i) << bits, bits + 8
    if bits >= WIDTH then
      codes[#codes + 1] = held & (1 << WIDTH) - 1
      held, bits = held >> WIDTH, bits - WIDTH
    end
  end
  return codes
end

local seed = 1
for _ = 1, 4 do
  local words = {}
  for i = 1, SIZE do
    seed = seed * 16807 % 2147483647
    words[i] = WORDS[seed % #WORDS + 1]
  end
  local text = table.concat(words, " ")
  local data = pack(compress(text))
  assert(expand(unpack(data)) == text)
  print(#text .. " " .. #data)
end
