"""The source languages."""
