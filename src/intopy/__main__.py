"""`python -m intopy`."""

import sys

from intopy.cli import main

if __name__ == "__main__":
    sys.exit(main())
