"""Nested lists of names: the smallest complete front end."""
