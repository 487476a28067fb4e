let adder = fn(amount) { fn(x) { x + amount } };
let compose = fn(f, g) { fn(x) { g(f(x)) } };
puts(compose(adder(1), adder(10))(100));

let even = fn(n) { if (n == 0) { true } else { odd(n - 1) } };
let odd = fn(n) { if (n == 0) { false } else { even(n - 1) } };
puts(even(10), odd(10));

let make = fn() { fn() { 1 } };
puts(make == make, make() == make(), len == len);
puts(fn(a) { a }(1, puts("surplus")), fn(a, a) { a }(1, 2));
