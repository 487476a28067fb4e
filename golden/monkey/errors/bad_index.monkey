puts([1][0]);
puts("text"[0]);
