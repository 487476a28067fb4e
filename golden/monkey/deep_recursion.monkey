let depth = fn(n) { if (n == 0) { 0 } else { 1 + depth(n - 1) } };
puts(depth(100000));
