puts(-1);
puts(-true);
