let f = fn() { let m = macro(x) { x }; };
