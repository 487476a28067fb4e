"""All that depends on CPython's internals: bytecode, frames and counts of recursion.

On a release that it was not tested with, importing this checks what it assumes.
"""

import sys
from typing import Final

IS_KNOWN: Final = (
    sys.implementation.name == "cpython"
    and (3, 11) <= sys.version_info < (3, 16)
    and not (3, 13) <= sys.version_info < (3, 13, 8)
    and sys.version_info.releaselevel == "final"
)

if not IS_KNOWN:
    from intopy.runtime.cpython.assumptions import check_assumptions

    check_assumptions()
