-- A package manager: resolves the requirements of many projects against a registry.
local Registry = require("registry")
local requirement = require("requirement")
local Resolver = require("resolver")
local version = require("version")

local SIZE = tonumber(arg[1]) or 3500

local TOPICS = { "log", "json", "http", "sql", "test", "cli", "auth", "mail" }
local LAYERS = { "core", "util", "client", "server", "kit" }
local OPERATORS = { ">=", ">=", ">=", ">=", ">=", "^", "^", "^", "^", "^", "~", "=" }
local BUMPS = { "patch", "patch", "patch", "patch", "minor", "minor", "minor", "major" }

local seed = 31
local function roll(sides)
  seed = seed * 16807 % 2147483647
  return seed % sides + 1
end

local function choose(list) return list[roll(#list)] end

local registry, names = Registry {}, {}

local function some_need()
  local name = choose(names)
  local release = choose(registry.releases[name])
  return ("%s %s%s"):format(name, choose(OPERATORS), release.version)
end

for _, layer in ipairs(LAYERS) do
  for _, topic in ipairs(TOPICS) do
    local name, number = topic .. "-" .. layer, version.new(1)
    for _ = 1, 10 do
      local needs = {}
      for i = 1, math.min(#names, roll(3) - 1) do needs[i] = some_need() end
      registry:publish(name, number, needs, roll(20) == 1)
      number = number:bump(choose(BUMPS))
    end
    table.insert(names, name)
  end
end

local counts, examples, installs, tries = {}, {}, 0, 0
for project = 1, SIZE do
  local needs = {}
  for i = 1, 2 + roll(4) do needs[i] = requirement(some_need()) end
  if project % 50 == 0 then table.insert(needs, requirement("left-pad ^1.0.0")) end
  local resolver = Resolver { registry = registry }
  local ok, result = pcall(resolver.plan, resolver, needs)
  local kind, detail
  if ok then
    local labels = {}
    for i, release in ipairs(result) do labels[i] = release:label() end
    kind, detail = "resolved", table.concat(labels, " ")
    installs = installs + #result
  elseif type(result) == "table" then
    kind, detail = result.kind, result.detail
  else
    error(result, 0)
  end
  counts[kind], examples[kind] = (counts[kind] or 0) + 1, detail
  tries = tries + resolver.tries
end

print(("%d releases installed, of %d tried"):format(installs, tries))
for _, kind in ipairs({ "resolved", "conflict", "gave up", "unknown" }) do
  print(("%-8s %5d, such as %s"):format(kind, counts[kind] or 0, examples[kind] or "none"))
end
