"""A table's own contents, with no regard for metamethods."""
