-- An inverted index, which keeps the positions of each term in each document.
local Index = {}
Index.__index = Index

local K1, B = 1.2, 0.75

function Index.new(analyser)
  return setmetatable({ analyser = analyser, postings = {}, lengths = {}, total = 0 }, Index)
end

function Index:add(text)
  local id, terms = #self.lengths + 1, self.analyser:terms(text)
  self.lengths[id] = #terms
  self.total = self.total + #terms
  for position, term in ipairs(terms) do
    local posting = self.postings[term]
    if not posting then
      posting = { count = 0, documents = {} }
      self.postings[term] = posting
    end
    if not posting.documents[id] then
      posting.documents[id] = {}
      posting.count = posting.count + 1
    end
    table.insert(posting.documents[id], position)
  end
end

function Index:positions(term, id)
  local posting = self.postings[term]
  return posting and posting.documents[id]
end

-- The BM25 score of each document that has the term.
function Index:scores(term)
  local scores, posting = {}, self.postings[term]
  if not posting then return scores end
  local size = #self.lengths
  local rarity = math.log(1 + (size - posting.count + 0.5) / (posting.count + 0.5))
  local average = self.total / size
  for id, positions in pairs(posting.documents) do
    local damping = K1 * (1 - B + B * self.lengths[id] / average)
    scores[id] = rarity * #positions * (K1 + 1) / (#positions + damping)
  end
  return scores
end

function Index:search(query, limit)
  local hits = {}
  for id, score in pairs(query:run(self)) do
    hits[#hits + 1] = { id = id, score = score }
  end
  table.sort(hits, function(a, b)
    if a.score ~= b.score then return a.score > b.score end
    return a.id < b.id
  end)
  return table.move(hits, 1, math.min(limit or 10, #hits), 1, {}), #hits
end

return Index
