"""The Python classes that make a table's attributes follow its metatable."""
