puts(quote());
