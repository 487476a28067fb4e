"""Runs a project's declarations while translating, with no effect outside."""
