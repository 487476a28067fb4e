"""The `io` and `os` libraries."""
