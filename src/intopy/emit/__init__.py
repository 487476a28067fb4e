"""What every language needs to build Python."""
