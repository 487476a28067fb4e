"""The typed forms of statements."""
