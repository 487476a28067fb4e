"""What inference over a whole project finds: the Python types of a port."""
