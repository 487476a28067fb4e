-- Lex, parse and evaluate a small language, one character at a time.
local Parser = require("parser")
local Scope = require("scope")

local SIZE = tonumber(arg[1]) or 1400

local SOURCE = [[
{
  let fib = fn(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } };
  let gcd = fn(a, b) {
    while 0 < b { let rest = a % b; a = b; b = rest };
    a
  };
  let counter = fn(step) { let count = 0; fn() { count = count + step } };
  let tick = counter(seed % 7 + 1);
  let total = 0;
  let index = 1;
  while index < 12 {
    if index % 3 == 0 { total = total + gcd(seed * 360, index * 84) }
    else { total = (total * 31 + tick()) % 65521 };
    index = index + 1
  };
  total + fib(seed % 4 + 5)
}
]]

local tokens, checksum = 0, 0
for seed = 1, SIZE do
  local parser = Parser:new(SOURCE)
  local program = parser:block()
  local globals = Scope:new()
  globals:define("seed", seed)
  checksum = (checksum * 31 + program:evaluate(globals)) % 1000003
  tokens = tokens + parser.tokens
end
print("tokens " .. tokens .. " checksum " .. checksum)
