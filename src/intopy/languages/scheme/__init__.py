"""Scheme: R7RS-small, with SRFI 1 and 69."""
