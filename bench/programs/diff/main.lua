-- Compare revisions of a text by Myers's algorithm, write patches, and apply them.
local SIZE = tonumber(arg[1]) or 2000
local WORDS = { "local", "value", "end", "return", "if", "then", "count", "name", "for", "do" }

local seed = 17
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local function split(text)
  local lines = {}
  for line in text:gmatch("([^\n]*)\n") do lines[#lines + 1] = line end
  return lines
end

local function join(lines)
  return table.concat(lines, "\n") .. "\n"
end

local function comes_from_above(reach, k, d)
  return k == -d or (k ~= d and reach[k - 1] < reach[k + 1])
end

-- How far each diagonal reaches, for each number of edits short of the last.
local function explore(a, b)
  local n, m = #a, #b
  local trace, previous = {}, { [1] = 0 }
  for d = 0, n + m do
    trace[d] = previous
    local reach = {}
    for k = -d, d, 2 do
      local x = comes_from_above(previous, k, d) and previous[k + 1] or previous[k - 1] + 1
      local y = x - k
      while x < n and y < m and a[x + 1] == b[y + 1] do x, y = x + 1, y + 1 end
      if x >= n and y >= m then return trace, d end
      reach[k] = x
    end
    previous = reach
  end
end

local function diff(a, b)
  local trace, distance = explore(a, b)
  local edits, x, y = {}, #a, #b
  for d = distance, 1, -1 do
    local k = x - y
    local added = comes_from_above(trace[d], k, d)
    k = added and k + 1 or k - 1
    x = trace[d][k]
    y = x - k
    edits[d] = { sign = added and "+" or "-", at = x, text = added and b[y + 1] or a[x + 1] }
  end
  return edits
end

local function write_patch(edits)
  local lines, position = {}, nil
  for _, edit in ipairs(edits) do
    if edit.at ~= position then lines[#lines + 1] = ("@@ %d @@"):format(edit.at) end
    lines[#lines + 1] = edit.sign .. edit.text
    position = edit.sign == "-" and edit.at + 1 or edit.at
  end
  return join(lines)
end

local function apply_patch(old, patch)
  local new, used = {}, 0
  for _, line in ipairs(split(patch)) do
    local sign, text = line:sub(1, 1), line:sub(2)
    if sign == "@" then
      local at = tonumber(text:match("%d+"))
      table.move(old, used + 1, at, #new + 1, new)
      used = at
    elseif sign == "+" then
      new[#new + 1] = text
    else
      used = used + 1
      assert(old[used] == text, "the patch does not fit")
    end
  end
  return table.move(old, used + 1, #old, #new + 1, new)
end

local function random_line()
  local words = {}
  for i = 1, random(4) + 1 do words[i] = WORDS[random(#WORDS) + 1] end
  return ("  "):rep(random(3)) .. table.concat(words, " ")
end

local function revise(old)
  local new = {}
  for _, line in ipairs(old) do
    local chance = random(40)
    if chance < 2 then new[#new + 1] = random_line() end
    if chance == 0 or chance > 2 then new[#new + 1] = line end
  end
  return new
end

local lines = {}
for i = 1, 500 do lines[i] = random_line() end

local changes, bytes, patch = 0, 0, nil
for _ = 1, SIZE do
  local revised = revise(lines)
  local edits = diff(lines, revised)
  patch = write_patch(edits)
  lines = apply_patch(lines, patch)
  assert(join(lines) == join(revised), "the patch gives another text")
  changes, bytes = changes + #edits, bytes + #patch
end
io.write(patch)
print(("%d changes in %d bytes, leaving %d lines"):format(changes, bytes, #lines))
