let five = 5;
five(puts("arguments come first"));
