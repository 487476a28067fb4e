puts(quote(unquote([1])));
