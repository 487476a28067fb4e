"""Static analysis that several languages share."""
