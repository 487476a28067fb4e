let map = fn(items, change) {
  let walk = fn(items, done) {
    if (len(items) == 0) { done } else { walk(rest(items), push(done, change(first(items)))) }
  };
  walk(items, [])
};
let reduce = fn(items, total, combine) {
  if (len(items) == 0) { total } else { reduce(rest(items), combine(total, first(items)), combine) }
};
let randoms = fn(count, seed, done) {
  if (count == 0) { return done; }
  let next = seed * 75 + 74;
  let next = next - next / 65537 * 65537;
  randoms(count - 1, next, push(done, next))
};
let slice = fn(items, from, to, done) {
  if (from < to) { slice(items, from + 1, to, push(done, items[from])) } else { done }
};
let merge = fn(left, i, right, j, done) {
  if (i == len(left)) { return slice(right, j, len(right), done); }
  if (j == len(right)) { return slice(left, i, len(left), done); }
  if (right[j] < left[i]) {
    merge(left, i, right, j + 1, push(done, right[j]))
  } else {
    merge(left, i + 1, right, j, push(done, left[i]))
  }
};
let sort = fn(items) {
  let count = len(items);
  if (count < 2) { return items; }
  let half = count / 2;
  merge(sort(slice(items, 0, half, [])), 0, sort(slice(items, half, count, [])), 0, [])
};
let rounds = fn(round, total) {
  if (round == 0) { return total; }
  let sorted = sort(map(randoms(40, round, []), fn(x) { x * 3 }));
  rounds(round - 1, total + last(sorted) + reduce(sorted, 0, fn(sum, x) { sum + x }))
};
puts(rounds(2000, 0));
