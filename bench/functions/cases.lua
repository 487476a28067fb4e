-- A use of each library function. A case takes a size and gives the function to time.
local cases = {}

local function fixed(name, run) cases[#cases + 1] = { name = name, make = function() return run end } end
local function sized(name, make) cases[#cases + 1] = { name = name, make = make, is_sized = true } end

local function numbers(n)
  local list = {}
  for i = 1, n do list[i] = i * 7919 % 10007 end
  return list
end

local function names(n)
  local set = {}
  for i = 1, n do set["key" .. i] = i end
  return set
end

local function words(n) return ("lorem ips "):rep(n // 10) end
local function accented(n) return ("caf\u{E9} \u{20AC} "):rep(n // 10) end
local function identity(...) return ... end

-- Times `run(input)`, where the input has the given size.
local function over(build, name, run)
  sized(name, function(n)
    local input = build(n)
    return function() return run(input) end
  end)
end

local class = {}
local object = setmetatable({ x = 1 }, class)

fixed("assert", function() assert(object, "message") end)
fixed("error", function() pcall(error, object) end)
fixed("error, with a position", function() pcall(function() error("failed") end) end)
fixed("getmetatable", function() return getmetatable(object) end)
fixed("pcall", function() pcall(identity, 1) end)
fixed("pcall, of a nil index", function() pcall(function(missing) return missing.x end) end)
fixed("print", function() print("text") end)
fixed("rawequal", function() return rawequal(object, class) end)
fixed("require", function() return require("string") end)
fixed("setmetatable", function() setmetatable({}, class) end)
fixed("tonumber", function() return tonumber("12.5") end)
fixed("tonumber, in a base", function() return tonumber("ff", 16) end)
fixed("tostring", function() return tostring(12345) end)
fixed("tostring, of a float", function() return tostring(0.25) end)
fixed("type", function() return type(object) end)
fixed("warn", function() warn("text") end)
fixed("xpcall", function() xpcall(identity, identity, 1) end)
over(numbers, "ipairs", function(list) for _ in ipairs(list) do end end)
over(names, "next", function(set) return next(set) end)
over(names, "next, to the end", function(set)
  local key = next(set)
  while key do key = next(set, key) end
end)
over(names, "pairs", function(set) for _ in pairs(set) do end end)
over(names, "pairs, one iteration", function(set) for _ in pairs(set) do break end end)
over(names, "rawget", function(set) return rawget(set, "key1") end)
over(numbers, "rawlen", rawlen)
over(names, "rawset", function(set) rawset(set, "key1", 2) end)
over(numbers, "select", function(list) return select(-1, table.unpack(list)) end)

local loads = 0
sized("load", function(n)
  local body = ("x = x + 1\n"):rep(n // 10)
  return function()
    loads = loads + 1
    assert(load(body .. "return " .. loads))
  end
end)

local function script(n)
  local path = os.tmpname()
  assert(io.open(path, "w")):write(("x = 1 + 1\n"):rep(n // 10)):close()
  cases.files = cases.files or {}
  table.insert(cases.files, path)
  return path
end

over(script, "dofile", dofile)
over(script, "loadfile", loadfile)
over(script, "package.searchpath", function(path) package.searchpath("name", path) end)

local function forever() while true do coroutine.yield(1) end end
local thread, wrapped = coroutine.create(forever), coroutine.wrap(forever)

fixed("coroutine.create", function() coroutine.create(identity) end)
fixed("coroutine.close", function()
  local started = coroutine.create(forever)
  coroutine.resume(started)
  coroutine.close(started)
end)
fixed("coroutine.isyieldable", coroutine.isyieldable)
fixed("coroutine.resume and yield", function() coroutine.resume(thread) end)
fixed("coroutine.running", coroutine.running)
fixed("coroutine.status", function() coroutine.status(thread) end)
fixed("coroutine.wrap", function() coroutine.wrap(identity)() end)
fixed("coroutine.wrap, each call", wrapped)
sized("coroutine.yield, from a depth", function(n)
  local function descend(depth)
    if depth == 0 then forever() end
    descend(depth - 1)
  end
  local deep = coroutine.wrap(descend)
  deep(n // 10)
  return deep
end)

over(words, "string.byte", function(text) return text:byte(5) end)
over(words, "string.byte, all", function(text) return text:byte(1, -1) end)
over(words, "string.char", function(text) return string.char(text:byte(1, -1)) end)
over(words, "string.find", function(text) return text:find("%s+", #text - 5) end)
over(words, "string.find, anchored", function(text) return text:find("^%d+") end)
over(words, "string.find, no match", function(text) return text:find("%d+") end)
over(words, "string.find, plain", function(text) return text:find("lorem x", 1, true) end)
over(words, "string.format", function(text) return ("%d %s %.2f"):format(1, text, 0.5) end)
over(words, "string.format, %q", function(text) return ("%q"):format(text) end)
over(words, "string.gmatch", function(text) for _ in text:gmatch("%a+") do end end)
over(words, "string.gmatch, one iteration", function(text) return text:gmatch("%a+")() end)
over(words, "string.gsub", function(text) return text:gsub("%s+", "_") end)
over(words, "string.gsub, captures", function(text) return text:gsub("(%a)(%a*)", "%2%1") end)
over(words, "string.gsub, function", function(text) return text:gsub("%a+", string.upper) end)
over(words, "string.gsub, table", function(text) return text:gsub("%a+", class) end)
over(words, "string.len", string.len)
over(words, "string.lower", string.lower)
over(words, "string.match", function(text) return text:match("(%a+) (%a+)") end)
over(words, "string.match, %b", function(text) return ("(" .. text .. ")"):match("%b()") end)
over(words, "string.match, trim", function(text) return text:match("^%s*(.-)%s*$") end)
over(words, "string.pack", function(text) return string.pack("<i4s4", 1, text) end)
over(words, "string.rep", function(text) return ("x"):rep(#text) end)
over(words, "string.reverse", string.reverse)
over(words, "string.sub", function(text) return text:sub(-4, -2) end)
over(words, "string.unpack", function(text) return string.unpack("<i4", text, 3) end)
over(words, "string.upper", string.upper)
fixed("string.dump", function() return string.dump(identity) end)
fixed("string.packsize", function() return string.packsize("<i4i8") end)

local function descending(a, b) return a > b end
local function copy(list) return table.move(list, 1, #list, 1, {}) end

over(numbers, "table.concat", function(list) return table.concat(list, ",") end)
over(numbers, "table.insert and remove", function(list) table.insert(list, table.remove(list)) end)
over(numbers, "table.insert and remove, in front", function(list)
  table.insert(list, 1, table.remove(list, 1))
end)
over(numbers, "table.move", copy)
over(numbers, "table.move, two items", function(list) table.move(list, 1, 2, 3) end)
over(numbers, "table.pack", function(list) return table.pack(table.unpack(list)) end)
over(numbers, "table.sort", function(list) table.sort(copy(list)) end)
over(numbers, "table.sort, by a function", function(list) table.sort(copy(list), descending) end)
over(numbers, "table.unpack", table.unpack)
over(function(n) return setmetatable(numbers(n), class) end, "table.move, in an object",
  function(list) table.move(list, 1, 2, 3) end)
over(numbers, "setmetatable, of an array", function(list)
  setmetatable(list, class)
  setmetatable(list, nil)
end)

over(accented, "utf8.char", function(text) return utf8.char(utf8.codepoint(text, 1, -1)) end)
over(accented, "utf8.codepoint", function(text) return utf8.codepoint(text, 4) end)
over(accented, "utf8.codes", function(text) for _ in utf8.codes(text) do end end)
over(accented, "utf8.len", utf8.len)
over(accented, "utf8.offset", function(text) return utf8.offset(text, -2) end)
over(accented, "utf8.offset, far", function(text) return utf8.offset(text, #text // 2) end)

for name in ("abs acos asin atan ceil cos deg exp floor log modf rad sin sqrt tan tointeger type"):gmatch("%a+") do
  local method = math[name]
  fixed("math." .. name, function() return method(0.5) end)
end
for name in ("fmod max min random randomseed ult"):gmatch("%a+") do
  local method = math[name]
  fixed("math." .. name, function() return method(3, 7) end)
end

fixed("os.clock", os.clock)
fixed("os.difftime", function() return os.difftime(2, 1) end)
fixed("os.date, as a table", function() return os.date("*t", 86400) end)
fixed("os.execute", function() os.execute("exit") end)
fixed("os.getenv", function() return os.getenv("HOME") end)
fixed("os.setlocale", function() return os.setlocale() end)
fixed("os.time", function() return os.time({ year = 2000, month = 1, day = 1 }) end)
fixed("os.tmpname and remove", function() os.remove(os.tmpname()) end)
over(words, "os.date", function(text) return os.date("%Y-%m-%d " .. text, 86400) end)
over(script, "os.rename", function(path) os.rename(path, path) end)

local function opened(n) return assert(io.open(script(n), "r+")) end

fixed("io.flush", io.flush)
fixed("io.input and output", function() return io.input(), io.output() end)
fixed("io.popen", function() io.popen("exit"):close() end)
fixed("io.tmpfile", function() io.tmpfile():close() end)
fixed("io.type", function() return io.type(io.stdout) end)
over(script, "io.lines", function(path) for _ in io.lines(path) do end end)
over(script, "io.open and close", function(path) io.close(io.open(path)) end)
over(words, "io.write", io.write)
over(opened, "io.read", function(file) io.input(file):seek("set") return io.read() end)
over(opened, "file:lines", function(file) file:seek("set") for _ in file:lines() do end end)
over(opened, "file:read", function(file) file:seek("set") return file:read("a") end)
over(opened, "file:setvbuf", function(file) file:setvbuf("full") end)
over(opened, "file:write and flush", function(file) file:seek("set") file:write("y"):flush() end)

local function holder() return object end

fixed("debug.getinfo", function() local _ = debug.getinfo(1, "Sl") end)
fixed("debug.getmetatable", function() return debug.getmetatable(object) end)
fixed("debug.getregistry", debug.getregistry)
fixed("debug.getupvalue", function() return debug.getupvalue(holder, 1) end)
fixed("debug.setmetatable", function() debug.setmetatable(object, class) end)
fixed("debug.setupvalue", function() debug.setupvalue(holder, 1, object) end)
fixed("debug.traceback", function() local _ = debug.traceback() end)
fixed("debug.upvalueid", function() return debug.upvalueid(holder, 1) end)

return cases
