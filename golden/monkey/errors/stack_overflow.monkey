let forever = fn(n) { 1 + forever(n + 1) };
puts("start");
forever(0);
