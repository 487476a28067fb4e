"""How Lua 5.3 differs from 5.4."""
