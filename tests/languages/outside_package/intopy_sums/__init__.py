"""A language from outside intopy: a sum of integers, whose total it prints."""

from intopy.languages.registry import Entry

ENTRY = Entry("intopy_sums", ".sum")
