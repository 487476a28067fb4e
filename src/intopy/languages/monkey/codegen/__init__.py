"""From Monkey's tree to Python's."""
