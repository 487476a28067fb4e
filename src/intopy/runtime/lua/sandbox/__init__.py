"""Confining a state, and holding it to limits."""
