let share = fn(n) { 12 / n };
puts(share(4) + share(0));
