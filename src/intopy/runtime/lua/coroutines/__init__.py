"""Coroutines, on greenlets."""
