"""Monkey, the language of "Writing an Interpreter in Go", with its macros."""
