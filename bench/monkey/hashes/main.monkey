let empty = {}["none"];
let node = fn(key, left, right) { {"key": key, "left": left, "right": right} };
let insert = fn(tree, key) {
  if (!tree) { return node(key, empty, empty); }
  if (key < tree["key"]) {
    node(tree["key"], insert(tree["left"], key), tree["right"])
  } else {
    node(tree["key"], tree["left"], insert(tree["right"], key))
  }
};
let grow = fn(tree, count, seed) {
  if (count == 0) { return tree; }
  let next = seed * 75 + 74;
  let next = next - next / 65537 * 65537;
  grow(insert(tree, next), count - 1, next)
};
let weights = {0: 3, 1: 5, 2: 7, 3: 11};
let weigh = fn(tree) {
  if (!tree) { return 0; }
  let key = tree["key"];
  weigh(tree["left"]) + weights[key - key / 4 * 4] + weigh(tree["right"])
};
let rounds = fn(round, total) {
  if (round == 0) { total } else { rounds(round - 1, total + weigh(grow(empty, 300, round))) }
};
puts(rounds(400, 0));
