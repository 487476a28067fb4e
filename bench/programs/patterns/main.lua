-- Write a server log, then take it apart with patterns.
local SIZE = tonumber(arg[1]) or 120000

local METHODS = { "GET", "POST", "GET", "PUT" }
local PAGES = { "index", "user%20list", "search", "cart%2Fitems", "help" }

local lines = {}
for i = 1, SIZE do
  lines[#lines + 1] = string.format('10.0.%d.%d [%02d:%02d] "%s /%s?id=%d&lang=%s" %d %.2f',
    i % 7, i % 251, i // 60 % 24, i % 60, METHODS[i % 4 + 1], PAGES[i % 5 + 1], i * 31 % 997,
    i % 3 == 0 and "fr" or "en", i % 11 == 0 and 404 or 200, i % 400 / 8)
end
local log = table.concat(lines, "\n")

local function unescape(s)
  return (s:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end))
end

local counts, seconds, missing = {}, 0, ""
for line in log:gmatch("[^\n]+") do
  local host, method, page, query, status, time =
    line:match('^([%d.]+) %[.-%] "(%u+) /([^?]*)%?(%S*)" (%d+) (%S+)$')
  local parameters = {}
  for name, value in query:gmatch("(%w+)=(%w+)") do parameters[name] = value end
  local key = method:lower() .. " " .. unescape(page) .. " " .. parameters.lang
  counts[key] = (counts[key] or 0) + 1
  seconds = seconds + tonumber(time)
  if status == "404" and host:find(".3.", 1, true) then
    missing = missing .. host:gsub("%d+$", "x") .. ";"
  end
end

local keys = {}
for key in pairs(counts) do keys[#keys + 1] = key end
table.sort(keys)
for _, key in ipairs(keys) do print(("%-24s%6d"):format(key, counts[key])) end
print(("%.2f seconds, %d bytes, %d"):format(seconds, #log, #missing))
