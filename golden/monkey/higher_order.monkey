let map = fn(items, change) {
  if (len(items) == 0) { return []; }
  let walk = fn(at, done) {
    if (at < len(items)) { walk(at + 1, push(done, change(items[at]))) } else { done }
  };
  walk(0, [])
};
let reduce = fn(items, total, combine) {
  if (len(items) == 0) { total } else { reduce(rest(items), combine(total, first(items)), combine) }
};
puts(reduce(map([1, 2, 3], fn(x) { x * x }), 0, fn(a, b) { a + b }));
puts(map([[1, 2], "four", []], len), last(map(["a"], fn(s) { s + s })));
