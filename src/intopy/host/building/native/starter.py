"""The extension module that Python imports in place of a build's `__init__.py`.

It hands over to the loader, so that source needs no change, and may be compiled too.
"""

from __future__ import annotations

from importlib.machinery import EXTENSION_SUFFIXES
from importlib.resources import files
from typing import Final

from intopy.host.building.native.mypyc_internals import CSources
from intopy.host.building.native.requirements import SUFFIX
from intopy.host.building.package import SUPPORT, Package

# With the stable interface, other releases of Python reach the loader's message too.
_IS_STABLE: Final = ".abi3.so" in EXTENSION_SUFFIXES
_MOVES: Final = {
    f"{SUPPORT}/starter{SUFFIX}": "__init__" + (".abi3.so" if _IS_STABLE else SUFFIX),
    # The loader looks there for the package's own compiled code.
    f"__init__{SUFFIX}": f"{SUPPORT}/package{SUFFIX}",
}
_CODE: Final = """\
#include <Python.h>
#include <string.h>

static int start(PyObject *module) {
    PyObject *loader = PyImport_ImportModule(LOADER);
    if (loader == NULL) return -1;
    PyObject *result = PyObject_CallMethod(loader, "start", "O", module);
    Py_DECREF(loader);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, start}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "start", NULL, 0, NULL, slots};

PyMODINIT_FUNC ENTRY(void) {
    // That Python loads this file too, though it lays out every object differently.
    if (strstr(Py_GetVersion(), "free-threading")) {
        PyErr_SetString(PyExc_ImportError, "a build needs a Python with the GIL");
        return NULL;
    }
    return PyModuleDef_Init(&definition);
}
"""


def add_starter(sources: CSources, package: Package) -> None:
    head = "#define Py_LIMITED_API 0x030B0000\n" if _IS_STABLE else ""
    head += f'#define ENTRY PyInit_{package.name}\n#define LOADER "{package.support}"\n'
    sources.files["starter.c"] = head + _CODE
    sources.extensions[f"{package.name}/{SUPPORT}/starter"] = ["starter.c"]
    # The loader imports the first, and the border the second.
    for name in ("watching", "converter"):
        text = files(__package__).joinpath(f"{name}.c").read_text("utf-8")
        sources.files[f"{name}.c"] = text
        sources.extensions[f"{package.name}/{SUPPORT}/{name}"] = [f"{name}.c"]


def final_path(path: str) -> str:
    """Where an extension module belongs. Both paths are within the package."""
    return _MOVES.get(path, path)
