puts(len([], []));
