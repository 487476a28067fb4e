let pick = fn(items, n) { let at = -n + 1; if (!at) { return [1, "a"] } else { items[at](2) } };
puts(pick, [fn() { {1: true} }]);
