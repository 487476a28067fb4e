"""How Lua 5.1 differs from 5.2."""
