puts({[1]: puts("never")});
