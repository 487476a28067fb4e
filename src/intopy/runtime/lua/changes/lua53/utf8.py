"""What Lua 5.3 changes in `utf8`."""

charpattern = "[\0-\x7f\xc2-\xf4][\x80-\xbf]*"
