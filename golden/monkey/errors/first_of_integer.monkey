puts(first(1));
