"""The functions of Lua's standard library.

A module's `__all__` lists the functions that it gives to its table in `stdlib`.
"""
