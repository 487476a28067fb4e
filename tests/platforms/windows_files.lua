-- windows_files.out is what Lua 5.4.8, built for Windows, prints for this.
local function show(...)
  local values = table.pack(...)
  for i = 1, values.n do
    local value = values[i]
    values[i] = type(value) == "string" and ("%q"):format(value):gsub("\n", "n")
      or tostring(value)
  end
  print(table.concat(values, " "))
end

local function save(mode, ...)
  local file <close> = assert(io.open("file", mode))
  file:write(...)
end

local function contents(mode)
  local file <close> = assert(io.open("file", mode))
  return file:read("a")
end

-- Text and binary modes
save("w", "one\ntwo\r\nthree\r")
show(contents("rb"), contents("r"))
save("wb", "one\r\ntwo\rthree\n\26four\r\n")
show(contents("rb"), contents("r"))
for line in io.lines("file", "L") do show(line) end
save("w", "a\n")
save("a", "b\n")
save("ab", "c\n")
show(contents("rb"))
io.output("file"):write("default\n"):close()
io.output(io.stdout)
show(contents("rb"))

-- A line end may straddle any buffer.
for _, size in ipairs({4095, 8191, 8192}) do
  save("wb", ("x"):rep(size), "\r\ny")
  show(#contents("r"), contents("r"):sub(-3))
end

-- Positions count bytes.
save("w", "12\n345\n6789\n")
local file = assert(io.open("file", "r+"))
show(file:read("l"), file:seek())
local mark = file:seek()
show(file:read("n"), file:seek(), file:read(1), file:seek())
show(file:seek("set", mark), file:read("L"), file:seek("cur"))
file:write("ab\n")
show(file:seek(), file:seek("end"))
file:close()
show(contents("rb"))

-- Names
show(io.open("absent"))
show(io.open("."))
assert(io.open("other", "w")):close()
show((os.rename("file", "other")))
show(os.remove("other"), os.rename("file", "other"), os.remove("other"))
show(os.remove("other"))
os.execute("mkdir folder")
show(os.remove("folder"))
local name = os.tmpname()
show(io.open(name) == nil)
show(package.config)
show(package.searchpath("a.b", ".\\?.lua"))
assert(io.open("folder/inner.lua", "w")):write("return select(2, ...)"):close()
show(require("folder.inner"))

-- Commands
show(os.execute())
show(os.execute("exit 0"))
show(io.popen("exit 300"):close())
show(io.popen("exit -2"):close())
for _, mode in ipairs({"r", "rb", "rt"}) do
  local pipe = assert(io.popen('echo one& echo "two"& exit 3', mode))
  local first = pipe:read("L")
  os.execute("exit 0")
  show(first, pipe:read("a"), pipe:close())
end
show(pcall(io.popen, "exit", "r+") == false)
show(os.getenv("systemroot") == os.getenv("SystemRoot"), os.getenv("not a variable"))

-- Times
show(os.date("!%Y-%m-%d %H:%M:%S %#d %#m %j %a %b", 86400 * 34 + 61))
show(os.time(os.date("*t", 1700000000)), math.type(os.clock()))
show(pcall(os.date, "%#Q") == false)

-- Standard streams
show(io.read("L", "a"))
io.write("caf\xc3\xa9\n")
os.exit(256 + 7)
