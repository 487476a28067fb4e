"""What generated code calls for Python's sake, or for speed."""
