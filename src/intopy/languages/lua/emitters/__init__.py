"""The emitters, which spell the IR as Python. `readable` and `fast` extend `plain`."""
