"""The `-O` pass: expands the runtime's helpers in place.

A whole expression is attempted with Python's own operations, under a `try` that costs
nothing until it fails. The handler is the expression as the lowering wrote it.
"""
