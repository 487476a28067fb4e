"""From Lua's text to its tree. It imports nothing, so that data files load quickly."""
