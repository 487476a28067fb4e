"""Klua, a small Lua whose operators have no precedence."""
