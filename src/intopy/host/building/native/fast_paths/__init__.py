"""C that gives the commonest cases of mypyc's operations a shorter way.

Each header redefines some of the functions that generated C calls. A new one must give
just what the old would, and call the old for anything unusual.
"""

import re
from importlib.resources import files
from typing import Final

# Each may use those before it.
_HEADERS: Final = (
    *("integers.h", "numbers.h", "sequences.h", "mappings.h"),
    *("attributes.h", "calls.h", "objects.h"),
)
# They use GCC's extensions, words of 64 bits, and CPython's usual digits.
_SUPPORTED: Final = "defined(__GNUC__) && SIZEOF_SIZE_T == 8 && PyLong_SHIFT == 30"
# What mypyc spells with no name that a macro could take, and the name that it gets.
UNNAMED: Final = {
    "type->tp_alloc(type, 0)": "fast_allocate(type, sizeof *self)",
    "Py_TYPE(self)->tp_free((PyObject *)self)": "fast_free((PyObject *)self)",
}
# A call of the function by which `rewrites/speed/words` makes a word of an integer.
_LOW_BITS: Final = re.compile(r"= (CPyDef_\w*_intopy_bits)\(")
_OTHERWISE: Final = """#else
#define fast_bits(function, integer) function(integer)
#define fast_allocate(type, size) (type)->tp_alloc(type, 0)
#define fast_free(instance) Py_TYPE(instance)->tp_free(instance)
#endif
"""


def with_names(code: str) -> str:
    for old, new in UNNAMED.items():
        code = code.replace(f"{old};\n", f"{new};\n")
    return _LOW_BITS.sub(r"= fast_bits(\1, ", code)


def header() -> str:
    texts = [files(__name__).joinpath(name).read_text("utf-8") for name in _HEADERS]
    return "\n".join([f"#if {_SUPPORTED}", *texts, _OTHERWISE])
