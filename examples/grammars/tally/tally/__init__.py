"""Tally: integers, variables, `while` and `print`."""

from intopy.languages.registry import Entry

ENTRY = Entry("tally", ".tally")
