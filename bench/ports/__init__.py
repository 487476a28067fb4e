"""Measures of `intopy port`, taken from the files that it writes."""
