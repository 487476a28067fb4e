local function insert(tree, word)
  if not tree then return { word = word, count = 1 } end
  if word < tree.word then
    tree.left = insert(tree.left, word)
  elseif word > tree.word then
    tree.right = insert(tree.right, word)
  else
    tree.count = tree.count + 1
  end
  return tree
end

local words, lengths, root = { "elm", "ash", "elm" }, {}, nil
words[#words + 1] = "rowan"
for _, word in ipairs(words) do
  lengths[word] = #word
  root = insert(root, word)
end
table.sort(words)
print(table.concat(words, " "), words[9], lengths.ash, root.count)
