"""The typed intermediate representation (IR), which stands between Lua and Python."""
