-- The three programs that each form lowers by hand.

local Stack = {}
Stack.__index = Stack
function Stack:push(disk) disk.below = self.top; self.top = disk end
function Stack:pop() local disk = self.top; self.top = disk.below; return disk end

local Peg = setmetatable({}, Stack)
Peg.__index = Peg
function Peg:give(other)
  local disk, top = self:pop(), other.top
  if top and top.size < disk.size then error("too large") end
  other:push(disk)
  self.moves = self.moves + 1
end

local function towers(pegs, n, a, b, c)
  if n == 0 then return end
  towers(pegs, n - 1, a, c, b)
  pegs[a]:give(pegs[b])
  towers(pegs, n - 1, c, b, a)
end

local function tables()
  local pegs = {}
  for i = 1, 3 do pegs[i] = setmetatable({ moves = 0 }, Peg) end
  for size = 16, 1, -1 do pegs[1]:push({ size = size }) end
  towers(pegs, 16, 1, 2, 3)
  return pegs[1].moves
end

local function census(text)
  local counts, out, word = {}, {}, ""
  for i = 1, #text do
    local c = text:sub(i, i)
    if c == " " then
      local n = (counts[word] or 0) + 1
      counts[word] = n
      out[#out + 1] = word .. n
      word = ""
    else
      word = word .. c
    end
  end
  return #table.concat(out)
end

local function strings() return census(("one quick fox and one slow dog "):rep(10000)) end

local function collatz(n)
  local steps = 0
  while n ~= 1 do
    if n % 2 == 0 then n = n // 2 else n = 3 * n + 1 end
    steps = steps + 1
  end
  return steps
end

local function settle(x, rate)
  for _ = 1, 50 do x = rate * x * (1.0 - x) end
  return x
end

local function numbers()
  local total = 0
  for i = 1, 3000 do total = total + collatz(i) + settle(i / 4000, 2.5) end
  return total
end

print(tables(), strings(), numbers())
