let = 5;
let x 5;
let fine = 1;
let row2 = [1, 2;
let f = fn(a, 1) { a };
let g = fn() {
  let y = * 2;
  return;
};
let h = {"a" 1};
x = 3;
if (x) { 1 } else if (y) { 2 };
puts(1 2)
// no comments
puts(fine
