-- Steps that n takes to reach 1.
local function collatz(n)
  local steps = 0
  while n ~= 1 do
    if n % 2 == 0 then n = n // 2 else n = 3 * n + 1 end
    steps = steps + 1
  end
  return steps
end

for i = 1, 3 do
  print(i .. ": " .. collatz(i) .. " steps, low byte " .. (i * 100 & 0xFF))
end
