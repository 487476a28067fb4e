puts(quote(unquote(1)));
puts(quote(unquote([1])));
