"""The typed attributes that Python's `import` sees, after the end of a chunk."""
