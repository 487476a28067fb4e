puts(len(1));
