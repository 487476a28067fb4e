-- Reads a requirement such as "http ^1.2.0" into a name and a test of versions.
local version = require("version")

local function between(low, high)
  return function(v) return low <= v and v < high end
end

local OPERATORS = {
  ["^"] = function(base) return between(base, base:bump("major")) end,
  ["~"] = function(base) return between(base, base:bump("minor")) end,
  [">="] = function(base) return function(v) return v >= base end end,
  ["="] = function(base) return function(v) return v == base end end,
}

return function(text)
  local name, operator, number = text:match("^(%S+) (%p+)(.+)$")
  return { name = name, text = text, allows = OPERATORS[operator](version.parse(number)) }
end
