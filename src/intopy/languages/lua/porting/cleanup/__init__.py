"""Small rewrites of a linked program, and queries about its variables."""
