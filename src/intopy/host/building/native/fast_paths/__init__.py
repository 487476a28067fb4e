"""C that gives the commonest cases of mypyc's operations a shorter way.

Each header redefines some of the functions that generated C calls. A new one must give
just what the old would, and call the old for anything unusual.
"""

from importlib.resources import files
from typing import Final

# Each may use those before it.
_HEADERS: Final = ("numbers.h", "sequences.h", "calls.h", "objects.h", "slots.h")
# They use GCC's extensions, and share objects that only the global lock protects.
_SUPPORTED: Final = (
    "defined(__GNUC__) && SIZEOF_SIZE_T == 8 && !defined(Py_GIL_DISABLED)"
)


def header() -> str:
    texts = [files(__name__).joinpath(name).read_text("utf-8") for name in _HEADERS]
    return "\n".join([f"#if {_SUPPORTED}", *texts, "#endif\n"])
