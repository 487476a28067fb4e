-- A forum: parse HTTP requests, pass them through middleware, and route them.
local http = require("http")
local middleware = require("middleware")
local router = require("router").new()

local SIZE = tonumber(arg[1]) or 55000

local topics = {}
for id = 1, 40 do topics[id] = { title = "Topic " .. id, posts = {} } end
local counts = { ada = 0, brook = 0, cyril = 0 }

local function find_topic(request)
  return topics[tonumber(request.params.id)] or http.abort(404, "no such topic")
end

router:add("GET", "/topics/:id", function(request)
  local topic = find_topic(request)
  local lines = { topic.title }
  for _, post in ipairs(topic.posts) do
    lines[#lines + 1] = post.author .. ": " .. post.text
  end
  return http.response(200, table.concat(lines, "\n"))
end)

router:add("POST", "/topics/:id", function(request)
  local posts, text = find_topic(request).posts, request.args.text
  if not text or #text > 21 then http.abort(400, "bad text") end
  table.insert(posts, { author = request.user, text = text })
  if #posts > 8 then table.remove(posts, 1) end
  counts[request.user] = counts[request.user] + 1
  return http.response(201)
end)

router:add("GET", "/users/:name/stats", function(request)
  local name = request.params.name
  local count = counts[name] or http.abort(404, "no such user")
  return http.response(200, name .. " wrote " .. count .. " posts")
end)

local cache = middleware.cache.new(middleware.rescue.new(router))
local limited = middleware.limit.new(cache, { rate = 0.25, burst = 4 })
local app = middleware.metrics.new(
  middleware.auth.new(limited, { tokens = { key0 = "ada", key1 = "brook", key2 = "cyril" } }))

local seed = 5
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local LINES = {
  "GET /topics/%d", "GET /topics/%d", "GET /topics/%d", "GET /users/ada/stats?v=%d",
  "POST /topics/%d?text=Well+said%%2C+thanks%%21&notify=1", "POST /topics/7?text=I+agree+with+point+%d%%2E",
  "DELETE /topics/%d", "GET /static/%d.png",
}
local HEAD = "%s HTTP/1.1\r\nHost: forum.example\r\nX-Real-IP: 192.0.2.%d\r\nAuthorization: Bearer key%d\r\n\r\n"

local sent, last = 0, nil
for _ = 1, SIZE do
  local line = LINES[random(#LINES) + 1]:format(random(44) + 1)
  last = app:call(http.parse(HEAD:format(line, random(6), random(4)))):serialize()
  sent = sent + #last
end

local statuses = {}
for status in pairs(app.statuses) do statuses[#statuses + 1] = status end
table.sort(statuses)
for _, status in ipairs(statuses) do print(status .. ": " .. app.statuses[status]) end
print(sent .. " bytes, " .. cache.hits .. " cache hits")
print((last:gsub("\r\n", "|")))
