"""What linking and the recognition of classes both do to a program's variables."""
