"""`intopy port`: a whole project of Lua as plain, typed Python."""
