-- The published releases of each package, newest first.
local requirement = require("requirement")
local struct = require("struct")

local Release = struct { needs = {}, yanked = false }

function Release:label() return self.name .. "@" .. tostring(self.version) end

local Registry = struct { releases = {} }

function Registry:publish(name, version, needs, yanked)
  local release = Release { name = name, version = version, yanked = yanked }
  for i, text in ipairs(needs) do release.needs[i] = requirement(text) end
  self.releases[name] = self.releases[name] or {}
  table.insert(self.releases[name], 1, release)
end

function Registry:candidates(need)
  local releases, i = self.releases[need.name], 0
  if not releases then error({ kind = "unknown", detail = need.name }) end
  return function()
    while i < #releases do
      i = i + 1
      local release = releases[i]
      if not release.yanked and need.allows(release.version) then return release end
    end
  end
end

return Registry
