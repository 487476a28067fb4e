"""Replaces the tables that behave as classes, and their uses, with classes."""
