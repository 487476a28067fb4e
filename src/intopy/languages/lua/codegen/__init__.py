"""Lowers Lua's tree to Python's."""
