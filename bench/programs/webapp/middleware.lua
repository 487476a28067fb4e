-- Layers that wrap an application. `before` may answer in its place.
local http = require("http")

local base = {}

function base:before() end

function base:after() end

function base:call(request)
  local response = self:before(request) or self.app:call(request)
  self:after(request, response)
  return response
end

local function layer(fields)
  local methods = setmetatable({}, { __index = base })
  local mt = { __index = methods }
  function methods.new(app, opts)
    local self = fields and fields(opts or {}) or {}
    self.app = app
    return setmetatable(self, mt)
  end
  return methods
end

local rescue = layer()

function rescue:call(request)
  local ok, result = pcall(self.app.call, self.app, request)
  if ok then return result end
  if type(result) ~= "table" then error(result, 0) end
  return http.response(result.status, result.message)
end

local metrics = layer(function() return { statuses = {}, served = 0 } end)

function metrics:after(_, response)
  self.served = self.served + 1
  self.statuses[response.status] = (self.statuses[response.status] or 0) + 1
  response.headers["X-Request-Id"] = string.format("%08x", self.served)
end

local auth = layer(function(opts) return { tokens = opts.tokens } end)

function auth:before(request)
  local header = request.headers.authorization
  local token = header and header:match("^Bearer (%w+)$")
  request.user = token and self.tokens[token]
  if not request.user and request.method ~= "GET" then return http.response(401) end
end

local limit = layer(function(opts)
  return { rate = opts.rate or 1, burst = opts.burst or 10, buckets = {}, now = 0 }
end)

function limit:before(request)
  self.now = self.now + 1
  local client = request.user or request.headers["x-real-ip"]
  local bucket = self.buckets[client]
  if not bucket then
    bucket = { level = self.burst, seen = self.now }
    self.buckets[client] = bucket
  end
  bucket.level = math.min(self.burst, bucket.level + (self.now - bucket.seen) * self.rate)
  bucket.seen = self.now
  if bucket.level < 1 then return http.response(429) end
  bucket.level = bucket.level - 1
end

local cache = layer(function() return { pages = {}, hits = 0 } end)

function cache:before(request)
  local body = request.method == "GET" and self.pages[request.path]
  if body then
    self.hits = self.hits + 1
    local response = http.response(200, body)
    response.headers["X-Cache"] = "hit"
    return response
  end
end

function cache:after(request, response)
  if request.method ~= "GET" then
    self.pages[request.path] = nil
  elseif response.status == 200 and next(request.args) == nil then
    self.pages[request.path] = response.body
  end
end

return { rescue = rescue, metrics = metrics, auth = auth, limit = limit, cache = cache }
