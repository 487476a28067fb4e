let fibonacci = fn(x) {
  if (x == 0) {
    0
  } else {
    if (x == 1) { return 1; } else { fibonacci(x - 1) + fibonacci(x - 2); }
  }
};
puts(fibonacci(30));
