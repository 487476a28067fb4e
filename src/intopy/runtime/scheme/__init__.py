"""Scheme's values and procedures. Generated code imports each from its own module."""
