puts({1: 2});
puts({[1]: puts("never")});
