let five = macro() { 5 };
puts(five());
