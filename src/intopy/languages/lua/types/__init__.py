"""Type inference for Lua."""
