"""Scheme beside hand-written Python."""
