-- Turns text into terms: lower case, without common words or endings.
local Analyser = {}
Analyser.__index = Analyser

local ENDINGS = { { "ies", "y" }, { "ing", "" }, { "ed", "" }, { "ly", "" }, { "s", "" } }

function Analyser.new(stop_words)
  local self = setmetatable({}, Analyser)
  self.ignored = {}
  for word in stop_words:gmatch("%S+") do self.ignored[word] = true end
  self.stems = {}
  return self
end

local function strip_ending(word)
  for _, rule in ipairs(ENDINGS) do
    local ending, replacement = rule[1], rule[2]
    if #word >= #ending + 3 and word:sub(-#ending) == ending then
      return word:sub(1, -#ending - 1) .. replacement
    end
  end
  return word
end

function Analyser:stem(word)
  local stem = self.stems[word]
  if not stem then
    stem = strip_ending(word)
    self.stems[word] = stem
  end
  return stem
end

function Analyser:terms(text)
  local terms = {}
  for word in text:lower():gmatch("%a+") do
    if not self.ignored[word] then table.insert(terms, self:stem(word)) end
  end
  return terms
end

return Analyser
