puts(len("one"));
puts(len(1));
