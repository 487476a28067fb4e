let next = macro(x) { quote(unquote(x + 1)) };
puts(next(1));
