puts(len([]));
puts(len([], []));
