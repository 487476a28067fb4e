"""The types of values that come from code that inference can't see."""
