"""Lua states that a Python host makes, confines and limits."""
