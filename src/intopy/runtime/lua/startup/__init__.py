"""Opening a state, and running a program or an import in it."""
