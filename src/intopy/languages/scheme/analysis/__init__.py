"""Passes over the core tree, which decide the shape of the Python."""
