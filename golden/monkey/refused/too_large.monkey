let ten = macro(x) {
  quote([unquote(x), unquote(x), unquote(x), unquote(x), unquote(x), unquote(x), unquote(x), unquote(x), unquote(x), unquote(x)])
};
ten(ten(ten(ten(ten(ten(0))))));
