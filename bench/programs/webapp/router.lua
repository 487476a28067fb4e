-- A tree of path segments, in which ":name" stands for any segment.
local http = require("http")

local _M = {}
local mt = { __index = _M }

function _M.new()
  return setmetatable({ children = {} }, mt)
end

function _M:add(method, path, handler)
  local node = self
  for segment in path:gmatch("[^/]+") do
    if segment:sub(1, 1) == ":" then
      node.wildcard = node.wildcard or _M.new()
      node = node.wildcard
      node.param = segment:sub(2)
    else
      node.children[segment] = node.children[segment] or _M.new()
      node = node.children[segment]
    end
  end
  node.handlers = node.handlers or {}
  node.handlers[method] = handler
end

function _M:call(request)
  local node = self
  for segment in request.path:gmatch("[^/]+") do
    node = node.children[segment] or node.wildcard
    if not node then http.abort(404) end
    if node.param then request.params[node.param] = segment end
  end
  if not node.handlers then http.abort(404) end
  local handler = node.handlers[request.method]
  if not handler then http.abort(405) end
  return handler(request)
end

return _M
