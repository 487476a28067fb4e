"""The `math` library."""
