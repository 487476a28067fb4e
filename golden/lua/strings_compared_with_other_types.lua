local function show(word)
  local count, items = #word, {}
  print(word == "yes" or word == "no")
  print(count == "3" or count == "4")
  print(items ~= "yes" and items ~= "no")
end
show("yes")
