"""What exact runs of a project showed, and the making of such runs."""
