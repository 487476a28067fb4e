puts(first([1]));
puts(first(1));
