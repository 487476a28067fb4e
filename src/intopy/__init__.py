"""Translate programs into exact, readable and fast Python."""
