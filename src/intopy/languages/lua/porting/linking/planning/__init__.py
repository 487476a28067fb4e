"""Reads a project's files before they are lowered, and decides how each is loaded."""
