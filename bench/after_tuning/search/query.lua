-- Queries such as: word +required -excluded "a phrase"
local Term = {}
Term.__index = Term

function Term.new(term) return setmetatable({ term = term }, Term) end

function Term:run(index) return index:scores(self.term) end

local Phrase = setmetatable({}, Term)
Phrase.__index = Phrase

function Phrase.new(terms)
  local self = Term.new(terms[1])
  self.rest = { table.unpack(terms, 2) }
  return setmetatable(self, Phrase)
end

local function contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then return true end
  end
  return false
end

function Phrase:follows(index, id, start)
  for offset, term in ipairs(self.rest) do
    local positions = index:positions(term, id)
    if not (positions and contains(positions, start + offset)) then return false end
  end
  return true
end

function Phrase:run(index)
  local scores = {}
  for id, score in pairs(Term.run(self, index)) do
    for _, start in ipairs(index:positions(self.term, id)) do
      if self:follows(index, id, start) then
        scores[id] = score * (#self.rest + 1)
        break
      end
    end
  end
  return scores
end

local Query = {}
Query.__index = Query

-- Returns nil and a message if the text is not a query.
function Query.parse(text, analyser)
  local clauses, position = {}, 1
  while position <= #text do
    local sign, words, after = text:match('^([+-]?)"([^"]*)"%s*()', position)
    if not sign then sign, words, after = text:match("^([+-]?)(%a+)%s*()", position) end
    if not sign then return nil, "cannot read column " .. position end
    local terms = analyser:terms(words)
    if #terms > 0 then
      local part = #terms == 1 and Term.new(terms[1]) or Phrase.new(terms)
      table.insert(clauses, { sign = sign, part = part })
    end
    position = after
  end
  if #clauses == 0 then return nil, "nothing to search for" end
  return setmetatable({ clauses = clauses }, Query)
end

function Query:run(index)
  local totals, filters = {}, {}
  for _, clause in ipairs(self.clauses) do
    local scores = clause.part:run(index)
    if clause.sign ~= "-" then
      for id, score in pairs(scores) do totals[id] = (totals[id] or 0) + score end
    end
    if clause.sign ~= "" then
      table.insert(filters, { scores = scores, wanted = clause.sign == "+" })
    end
  end
  for _, filter in ipairs(filters) do
    for id in pairs(totals) do
      if (filter.scores[id] ~= nil) ~= filter.wanted then totals[id] = nil end
    end
  end
  return totals
end

return Query
