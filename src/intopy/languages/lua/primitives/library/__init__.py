"""One module for each table of the library. A member needs no entry to work."""
