-- Full-text search: indexes collections of documents, and ranks them for queries.
local Analyser = require("analyser")
local Index = require("index")
local Query = require("query")

local SIZE = tonumber(arg[1]) or 50

local SYLLABLES = { "ba", "ren", "to", "mil", "ka", "dor", "vi", "lun", "pe", "sha", "gro", "nu" }
local SUFFIXES = { "", "", "", "s", "ing", "ed", "ly", "ies" }
local FORMS = { "%s %s %s", "+%s %s %s", "%s %s -%s", '"%s %s" %s', "+%s +%s %s", '%s "%s %s' }

local state = 77
local function pick(list)
  state = (state * 1103515245 + 12345) % 2147483648
  local fraction = state / 2147483648
  return list[math.floor(fraction * fraction * #list) + 1]
end

local vocabulary = { "the", "of", "and" }
for _, first in ipairs(SYLLABLES) do
  for _, second in ipairs(SYLLABLES) do table.insert(vocabulary, first .. second) end
end

local function word()
  local root = pick(vocabulary)
  return #root > 3 and root .. pick(SUFFIXES) or root
end

local function document()
  local sentences = {}
  for i = 1, pick({ 3, 4, 6, 9 }) do
    local words = {}
    for j = 1, pick({ 6, 8, 12 }) do words[j] = word() end
    sentences[i] = table.concat(words, " "):gsub("^%l", string.upper) .. "."
  end
  return table.concat(sentences, " ")
end

local analyser = Analyser.new("a an and in of the to")
local matched, refused, checksum, best, complaint = 0, 0, 0, { score = 0 }, "none"
for _ = 1, SIZE do
  local index = Index.new(analyser)
  for _ = 1, 200 do index:add(document()) end
  for _ = 1, 80 do
    local text = pick(FORMS):format(word(), word(), word())
    local query, message = Query.parse(text, analyser)
    if query then
      local hits, count = index:search(query, 5)
      matched = matched + count
      for rank, hit in ipairs(hits) do
        checksum = (checksum * 31 + rank * hit.id) % 1000000007
        if hit.score > best.score then best = { score = hit.score, text = text } end
      end
    else
      refused, complaint = refused + 1, message
    end
  end
end

print(("%d matches, checksum %d"):format(matched, checksum))
print(("best score %.4f, for %s"):format(best.score, best.text))
print(("%d queries refused, the last with: %s"):format(refused, complaint))
