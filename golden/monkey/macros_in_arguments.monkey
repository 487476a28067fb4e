let unless = macro(test, body) { quote(if (!unquote(test)) { unquote(body) }) };
puts(unless(1 > 2, "first"), unless(2 > 1, "second"), unless(false, unless(false, 3)));

let power = macro(base) {
  puts("expanding");
  let times = fn(n) { if (n == 1) { base } else { quote(unquote(base) * unquote(times(n - 1))) } };
  times(3)
};
puts(power(1 + 1));

let show = macro(code) { quote(quote(unquote(code))) };
puts(show(a[0] + -f(1, "x")));
