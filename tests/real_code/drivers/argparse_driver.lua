local argparse = require("argparse")

local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local keys, parts = {}, {}
  for key in pairs(value) do keys[#keys + 1] = key end
  table.sort(keys)
  for i, key in ipairs(keys) do parts[i] = key .. "=" .. show(value[key]) end
  return "{" .. table.concat(parts, " ") .. "}"
end

local parser = argparse("depot", "Keeps track of crates.", "Counts are whole numbers.")
parser:help_max_width(60):command_target("command")
parser:flag("-v --verbose", "Say more."):count("0-3")
parser:option("-c --config", "Where the settings are.", "depot.cfg")
parser:mutex(parser:flag("--metric"), parser:flag("--imperial"))

local add = parser:command("add a", "Put crates on a shelf, making room if there is none.")
add:argument("names", "What is in them."):args("+")
add:option("-n --count", "How many."):convert(tonumber):default("1")
add:option("--shelf"):choices({ "top", "middle", "floor" })
add:option("--size"):args(3):argname({ "<w>", "<h>", "<d>" }):convert(tonumber)
add:option("-t --tag"):count("*")

local list = parser:command("list", "Show the shelves.")
list:argument("pattern"):args("?")
list:flag("--no-colour"):target("colour"):action("store_false")
list:option("--sum"):count("*"):init(0):action(function(result, name, text)
  result[name] = result[name] + text
end)

print(parser:get_help())
print(add:get_help())
print(list:get_usage())

for line in ([[
add nails screws -n 12 --shelf=top
-vv --config other.cfg a rope --size 1 2.5 0x10 -t long -t dry
--metric list --no-colour --sum 2 --sum 0.5 ro*
add -- -odd-
add
add rope -n many
add rope --shelf roof
add rope --size 1 2
--metric --imperial list
--verbos list
lost
list a b
]]):gmatch("[^\n]+") do
  local words = {}
  for word in line:gmatch("%S+") do words[#words + 1] = word end
  local ok, result = parser:pparse(words)
  print(line, ok, show(result))
end

print(parser:get_zsh_complete())
print(parser:get_fish_complete())
