"""Lua's patterns: parsing, matching, and translation to `re`."""
