"""The typed forms of expressions."""
