let adder = fn(amount) { fn(x) { x + amount } };
let compose = fn(f, g) { fn(x) { g(f(x)) } };
let chain = fn(count) {
  if (count == 0) { fn(x) { x } } else { compose(adder(count), chain(count - 1)) }
};
let pair = fn(head, tail) { fn(pick) { pick(head, tail) } };
let head = fn(a, b) { a };
let tail = fn(a, b) { b };
let numbers = fn(count) { if (count == 0) { false } else { pair(count, numbers(count - 1)) } };
let fold = fn(list, total, step) {
  if (list) { fold(list(tail), total + step(list(head)), step) } else { total }
};
let rounds = fn(round, total) {
  if (round == 0) { total } else { rounds(round - 1, total + fold(numbers(50), round, chain(10))) }
};
puts(rounds(5000, 0));
