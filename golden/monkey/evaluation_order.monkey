let say = fn(x) { puts(x); x };
puts(say(1) + if (say(true)) { say(2); 3 } else { 0 } * say(4));
puts({say("k"): say("v"), say("j"): if (true) { say("w"); 0 }, "k": 9,});

let n = 1;
puts(n + if (true) { let n = 10; n }, n);

let leave = fn() { say("first") + if (true) { return "left" } + say("never") };
puts(leave());
