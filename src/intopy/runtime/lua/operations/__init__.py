"""Lua's calls, indexing, operators and loops, with their metamethods."""
