"""Finds the tables that behave as classes. It changes no IR."""
