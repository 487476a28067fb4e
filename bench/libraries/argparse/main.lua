-- Define a tool's command line, parse some uses of it, and write its help.
local argparse = require("argparse")

local SIZE = tonumber(arg[1]) or 380

local function new_parser()
  local parser = argparse("backup", "Copies folders to a store, and back.")
  parser:command_target("command")
  parser:flag("-v --verbose", "Say more."):count("0-3")
  parser:option("-s --store", "Where the copies are.", "/var/backup")
  parser:mutex(parser:flag("--fast", "Compress less."), parser:flag("--small", "Compress more."))

  local save = parser:command("save s", "Copy folders to the store.")
  save:argument("folders", "What to copy."):args("+")
  save:option("-j --jobs", "How many at once."):convert(tonumber):default("1")
  save:option("-x --exclude", "A pattern to leave out."):count("*")

  local restore = parser:command("restore", "Bring a copy back.")
  restore:argument("copy", "Its name.")
  restore:option("--existing", "What to do with files."):choices({ "keep", "replace" })
  return parser, save
end

local USES = {
  { "save", "home", "etc", "-j", "4" },
  { "-vv", "--store=/mnt/disk", "s", "photos", "-x", "*.tmp", "--exclude", "cache" },
  { "--fast", "save", "--", "-odd-" },
  { "restore", "monday", "--existing", "keep" },
  { "--small", "-v", "restore", "friday" },
  { "restore", "monday", "--existing", "merge" },
}

local total, help = 0, ""
for _ = 1, SIZE do
  local parser, save = new_parser()
  for _, words in ipairs(USES) do
    local ok, result = parser:pparse(words)
    if not ok then
      total = total + #result
    elseif result.command == "save" then
      total = total + result.verbose + result.jobs + #result.folders + #result.exclude
    else
      total = total + #result.copy + #result.store
    end
  end
  help = parser:get_help() .. "\n" .. save:get_help()
  total = total + #help
end
print(help)
print(total)
