let show = fn() { puts(late) };
puts("start");
show();
let late = 1;
