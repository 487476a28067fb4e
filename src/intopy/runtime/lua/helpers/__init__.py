"""Helpers of generated code that bridge a gap between Lua and Python, or save time."""
