puts("text"[0]);
