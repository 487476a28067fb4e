"""Each kind of typed object, as the contents of a table."""
