"""Type inference: what is certain about a chunk's values, and what is likely."""
