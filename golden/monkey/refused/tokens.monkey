let a = 09;
let b = 9223372036854775808;
let c = 1 % 2;
let d = "café";
let e = "open;
