"""From the analysed tree to Python's."""
