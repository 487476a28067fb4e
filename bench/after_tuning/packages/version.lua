-- Semantic versions, which compare with the usual operators.
local methods = {}
local meta = { __index = methods }

local function Version(major, minor, patch)
  return setmetatable({ major = major, minor = minor or 0, patch = patch or 0 }, meta)
end

function meta.__eq(a, b)
  return a.major == b.major and a.minor == b.minor and a.patch == b.patch
end

function meta.__lt(a, b)
  if a.major ~= b.major then return a.major < b.major end
  if a.minor ~= b.minor then return a.minor < b.minor end
  return a.patch < b.patch
end

function meta.__le(a, b) return not (b < a) end

function meta.__tostring(v) return ("%d.%d.%d"):format(v.major, v.minor, v.patch) end

function methods:bump(part)
  if part == "major" then return Version(self.major + 1) end
  if part == "minor" then return Version(self.major, self.minor + 1) end
  return Version(self.major, self.minor, self.patch + 1)
end

local function parse(text)
  local major, minor, patch = text:match("^(%d+)%.(%d+)%.(%d+)$")
  assert(major, "malformed version")
  return Version(tonumber(major), tonumber(minor), tonumber(patch))
end

return { new = Version, parse = parse }
