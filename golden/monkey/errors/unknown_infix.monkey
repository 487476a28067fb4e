puts("a" + "b");
puts("a" < "b");
