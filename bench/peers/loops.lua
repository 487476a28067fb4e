local total = 0
for i = 1, 1500 do
  for j = 1, 1500 do
    if (i + j) % 3 == 0 then total = total + i * j else total = total - 1 end
  end
end
print(total)
