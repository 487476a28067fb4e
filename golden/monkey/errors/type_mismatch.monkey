let join = fn(a, b) { a + b };
puts(join(1, 2));
puts(join(1, "2"));
