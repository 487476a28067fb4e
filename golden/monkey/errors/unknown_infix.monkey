puts("a" < "b");
