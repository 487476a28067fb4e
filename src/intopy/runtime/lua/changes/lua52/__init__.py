"""How Lua 5.2 differs from 5.3."""
