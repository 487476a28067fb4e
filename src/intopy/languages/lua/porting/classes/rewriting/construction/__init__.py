"""Rewrites constructors, and the calls of them."""
