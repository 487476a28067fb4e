local util = {}

function util.map(items, f)
  local mapped = {}
  for i, item in ipairs(items) do mapped[i] = f(item) end
  return mapped
end

function util.filter(items, keep)
  local kept = {}
  for _, item in ipairs(items) do
    if keep(item) then kept[#kept + 1] = item end
  end
  return kept
end

function util.reduce(items, f, total)
  for _, item in ipairs(items) do total = f(total, item) end
  return total
end

function util.find(items, matches)
  for _, item in ipairs(items) do
    if matches(item) then return item end
  end
end

function util.index_of(items, wanted)
  for i = 1, #items do
    if items[i] == wanted then return i end
  end
  return 0
end

function util.copy(entries)
  local copied = {}
  for key, value in pairs(entries) do copied[key] = value end
  return copied
end

function util.reverse(items)
  for i = 1, #items // 2 do
    items[i], items[#items + 1 - i] = items[#items + 1 - i], items[i]
  end
  return items
end

function util.push(items, item)
  table.insert(items, item)
end

function util.group_by(items, key_of)
  local groups = {}
  for _, item in ipairs(items) do
    local key = key_of(item)
    groups[key] = groups[key] or {}
    table.insert(groups[key], item)
  end
  return groups
end

function util.default(value, fallback)
  return value or fallback
end

function util.describe(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for i, item in ipairs(value) do parts[i] = util.describe(item) end
  return "[" .. table.concat(parts, ",") .. "]"
end

function util.label(name, title)
  title = title or name:upper()
  return { name = name, title = title }
end

return util
