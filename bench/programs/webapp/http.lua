local _M = {}

local REASONS = {
  [200] = "OK", [201] = "Created", [400] = "Bad Request", [401] = "Unauthorized",
  [404] = "Not Found", [405] = "Method Not Allowed", [429] = "Too Many Requests",
}

local function unescape(text)
  text = text:gsub("%+", " "):gsub("%%(%x%x)", function(hex)
    return string.char(tonumber(hex, 16))
  end)
  return text
end

function _M.parse(raw)
  local method, path, query, rest = raw:match("^(%u+) ([^ ?]+)%??(%S*) HTTP/1%.1\r\n(.*)")
  local request = { method = method, path = path, args = {}, headers = {}, params = {} }
  for name, value in query:gmatch("([^&=]+)=([^&]*)") do
    request.args[name] = unescape(value)
  end
  for name, value in rest:gmatch("([%w-]+): ([^\r]*)\r\n") do
    request.headers[name:lower()] = value
  end
  return request
end

local response = {}
local response_mt = { __index = response }

function _M.response(status, body)
  return setmetatable({
    status = status,
    body = body or REASONS[status],
    headers = { ["Content-Type"] = "text/plain" },
  }, response_mt)
end

function response:serialize()
  local lines = {}
  for name, value in pairs(self.headers) do
    lines[#lines + 1] = name .. ": " .. value
  end
  table.sort(lines)
  return string.format("HTTP/1.1 %d %s\r\n%s\r\nContent-Length: %d\r\n\r\n%s",
    self.status, REASONS[self.status], table.concat(lines, "\r\n"), #self.body, self.body)
end

function _M.abort(status, message)
  error({ status = status, message = message })
end

return _M
