"""Lua's types, and the constraint graph in which inference solves for them."""
