let show = fn() { puts(late) };
show();
let late = 1;
