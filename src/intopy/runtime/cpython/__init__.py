"""All that reads frames, or depends on one release of CPython."""
