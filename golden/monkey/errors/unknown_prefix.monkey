puts(-true);
