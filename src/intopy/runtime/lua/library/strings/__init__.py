"""The `string` and `utf8` libraries."""
