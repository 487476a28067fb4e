"""How Lua 5.5 differs from 5.4."""
