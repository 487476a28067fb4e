"""Changes to mypyc's C, where it would differ from Python and no rewrite can tell."""

from __future__ import annotations

import re
import sys
from importlib.resources import files
from typing import Final

from intopy.host.building.native.corrections.subclasses import SKIPPED_METHODS
from intopy.host.building.package import SUPPORT

_C_NAMES: Final = {
    "str": "PyUnicode",
    "bytes": "PyBytes",
    "list": "PyList",
    "tuple": "PyTuple",
    "set": "PySet",
    "frozenset": "PyFrozenSet",
    "dict": "PyDict",
}
# mypyc tests a whole tuple, with its items, before it unboxes any of it.
_TUPLE_TESTS: Final = re.compile(
    r"PyObject \*(__tmp\d+);\s+if \(unlikely\(!\(PyTuple_Check\(.*?"
    r"if \(unlikely\(\1 == NULL",
    re.DOTALL,
)
# What a function of `tuple[()]` gives for an exception, which its caller would miss.
_EMPTY_ERROR: Final = re.compile(r"(tuple_T0 __tmp\d+ =) \{  \};")
_UNBOXED: Final = re.compile(r"\bC?(Py(?:Tuple|Long|Float))_Check\(")
_CHANGES: Final = {
    r"PyLong_Check(?=\(.*\)\s+\S+ = CPyTagged_(?:Borrow)?FromObject)": (
        "PyLong_CheckExact"
    ),
    r"= PyFloat_AsDouble(?=\(.*;\s+if \(\S+ == -1\.0 && )": "= intopy_unbox_float",
    # `isinstance` is never spelled with this `if`.
    rf"(if \((?:likely\()?\(?)({'|'.join(_C_NAMES.values())})_Check\(": (
        r"\1intopy_is_plain(\2, "
    ),
    r"(?=self = .*type->tp_alloc)": (
        "if (unlikely(type->tp_flags & Py_TPFLAGS_IS_ABSTRACT))"
        " return intopy_refuse_abstract(type);\n    "
    ),
}
# For files of mypyc's runtime, each piece of text and what takes its place.
_RUNTIME_CHANGES: Final = {
    "exc_ops.c": {
        'expected; got %U", expected, out)': 'expected; got %U%s", '
        "expected, out, why_refused(expected, value))"
    },
    "misc_ops.c": {
        # A class with a metaclass is plain, so the only other one is `watching.c`'s.
        "= _CPy_IsSafeMetaClass(metaclass);": "= 1;",
        # Before 3.13, Python frees a class's docstring with the other allocator.
        "doc = (char *)PyMem_Malloc": "doc = (char *)"
        + ("PyObject_Malloc" if sys.version_info < (3, 13) else "PyMem_Malloc"),
    },
}


def _text(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def header() -> str:
    lists = (
        f'#define INTOPY_SKIPPED_{_C_NAMES[name]} "{" ".join(sorted(methods))} "\n'
        for name, methods in SKIPPED_METHODS.items()
    )
    return "".join([*lists, _text("plain_values.h"), _text("exact_division.h")])


def corrected(name: str, code: str) -> str:
    """Takes a file that mypyc has written."""
    code = _EMPTY_ERROR.sub(r"\1 { CPY_INT_TAG };", code)
    # Helpers read Lua's tables, where `False` may stand for a size of 0.
    if f"___{SUPPORT}___" in name:
        return code
    code = _TUPLE_TESTS.sub(lambda it: _UNBOXED.sub(r"\1_CheckExact(", it[0]), code)
    for old, new in _CHANGES.items():
        code = re.sub(old, new, code)
    return code


def corrected_runtime(name: str, code: str) -> str:
    for old, new in _RUNTIME_CHANGES.get(name, {}).items():
        code = code.replace(old, new)
    return _text("exceptions.h") + code if name == "exc_ops.c" else code
