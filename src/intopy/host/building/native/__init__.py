"""From Python's text to extension modules: mypyc, and then the C compiler."""
