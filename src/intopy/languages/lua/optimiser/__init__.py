"""The `-O` pass: expands the runtime's helpers in place.

Each expansion tries Python's own operation behind a guard, or under a `try` that costs
nothing until it fails, and otherwise calls the helper that it replaces.
"""
