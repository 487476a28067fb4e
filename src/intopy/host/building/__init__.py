"""`intopy build`: compiling a typed Python package with mypyc. `build.py` leads."""
