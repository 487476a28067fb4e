"""Imports the compiled modules of a built package.

`intopy build` copies this file into each build, and fills in the constants below.
"""

from __future__ import annotations

import gc
import os
import sys
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    ModuleSpec,
    SourceFileLoader,
)
from importlib.util import spec_from_file_location
from types import CodeType, GetSetDescriptorType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# For each compiled module: its source's path from the package's folder, and the block
# that `python -m` runs, on the lines that it has there.
MODULES: dict[str, tuple[str, str]] = {}
# What it was built for: a kind of extension module, and a release of intopy.
SUFFIX, INTOPY = "", ""

# For each collection of older objects. At Python's 10, these can take half of the time.
_YOUNG_COLLECTIONS = 100
_PACKAGE = __name__.rpartition(".")[0]
_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# Compiled code puts this before the paths in its tracebacks.
ROOT = os.path.join(os.path.dirname(_FOLDER), "")


class _Loader(SourceFileLoader):
    """Loads an extension module, which tools then take for its source."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        path = self.path.removesuffix(".py") + SUFFIX
        if spec.name == _PACKAGE:
            path = os.path.join(os.path.dirname(__file__), f"package{SUFFIX}")
        loader = ExtensionFileLoader(spec.name, path)
        return loader.create_module(ModuleSpec(spec.name, loader, origin=path))

    def exec_module(self, module: ModuleType) -> None:
        ExtensionFileLoader(self.name, self.path).exec_module(module)
        module.__file__ = self.path

    def get_code(self, fullname: str | None = None) -> CodeType:
        """What `python -m` runs, since an extension module has no code object."""
        loader = f"__import__('sys').modules[{__name__!r}]"
        text = f"{loader}.run_main({self.name!r}, globals())"
        return compile(text, "<built>", "exec")


class _Finder:
    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> ModuleSpec | None:
        # Another package may have taken this one's name since.
        is_imported = getattr(sys.modules.get(__name__), "__dict__", None) is globals()
        return _spec_of(name) if name in MODULES and is_imported else None


def _spec_of(name: str) -> ModuleSpec:
    path = os.path.join(_FOLDER, *MODULES[name][0].split("/"))
    spec = spec_from_file_location(name, path, loader=_Loader(name, path))
    assert spec is not None
    return spec


def start(module: ModuleType) -> None:
    """Runs the package's own code. `module` stood in for it until now."""
    if _PACKAGE in MODULES:
        spec = _spec_of(_PACKAGE)
        loader = _Loader(_PACKAGE, str(spec.origin))
        # The import gives whichever module is there at its end.
        module = sys.modules[_PACKAGE] = loader.create_module(spec)
        setattr(module, __name__.rpartition(".")[2], sys.modules[__name__])
        loader.exec_module(module)
    else:
        source = SourceFileLoader(_PACKAGE, os.path.join(_FOLDER, "__init__.py"))
        module.__file__, module.__loader__ = source.path, source
        vars(module.__spec__).update(origin=source.path, loader=source)
        source.exec_module(module)


class _Default:
    def __init__(self, field: GetSetDescriptorType, value: object) -> None:
        self._field, self._value = field, value

    def __get__(self, instance: object, cls: type | None = None) -> object:
        return self._value if instance is None else self._field.__get__(instance)

    def __set__(self, instance: object, value: object) -> None:
        self._field.__set__(instance, value)


def show_default(cls: type, name: str, value: object) -> None:
    """Has a class show the value that a field of its instances starts with."""
    found = (vars(each).get(name) for each in cls.__mro__)
    fields = [getattr(each, "_field", each) for each in found]
    field = next((it for it in fields if type(it) is GetSetDescriptorType), None)
    # A mixin has no fields of its own.
    setattr(cls, name, _Default(field, value) if field else value)
    earlier = vars(cls).get("__init_subclass__")

    def init_subclass(heir: type, /, **options: object) -> None:
        if field and not hasattr(own := vars(heir).get(name, field), "__get__"):
            _start_with(heir, name, field, own)
        if earlier:
            earlier.__get__(None, heir)(**options)
        else:
            super(cls, heir).__init_subclass__(**options)  # type: ignore[arg-type]

    type.__setattr__(cls, "__init_subclass__", classmethod(init_subclass))


def _start_with(
    cls: type, name: str, field: GetSetDescriptorType, value: object
) -> None:
    """Compiled code reads the field, so a Python subclass's value must go there."""
    usual: Callable[..., object] = cls.__new__

    def new(*values: object, **named: object) -> object:
        field.__set__(instance := usual(*values, **named), value)
        return instance

    setattr(cls, name, _Default(field, value))
    type.__setattr__(cls, "__new__", staticmethod(new))


def describe(namespace: dict[str, object], docstring: str | None) -> None:
    """Each compiled module calls this first, to look as its source would."""
    spec = _spec_of(str(namespace["__name__"]))
    # The import system marks this very object while the module runs.
    vars(namespace["__spec__"]).update(vars(spec))
    namespace.update(__file__=spec.origin, __loader__=spec.loader, __doc__=docstring)
    if spec.submodule_search_locations is not None:
        namespace["__path__"] = spec.submodule_search_locations


def run_main(name: str, program: dict[str, object]) -> None:
    """`program` is the namespace that the module's source would have run in."""
    # A program has the process to itself. New cycles are still found as soon as ever.
    gc.set_threshold(gc.get_threshold()[0], _YOUNG_COLLECTIONS)
    __import__(name)
    namespace = vars(sys.modules[name])
    try:
        # A child of `multiprocessing` runs it under another name.
        if program["__name__"] == "__main__":
            exec(compile(MODULES[name][1], namespace["__file__"], "exec"), namespace)
    finally:
        program.update(namespace | program)


def _mismatch() -> str | None:
    """Why this build cannot run here, if it cannot."""
    if SUFFIX not in EXTENSION_SUFFIXES:
        theirs, ours = (it.split(".")[1] for it in (SUFFIX, EXTENSION_SUFFIXES[0]))
        return f"was built for {theirs}, and this is {ours}"
    try:
        from intopy.version import VERSION
    except ImportError:
        return f"needs intopy {INTOPY}, which is not installed"
    if VERSION != INTOPY:
        return f"was built by intopy {INTOPY}, and this is {VERSION}"
    return None


# Inside intopy, with nothing filled in, importing this does nothing.
if SUFFIX:
    if _reason := _mismatch():
        # With the package's name, `python -m` shows this in one line.
        raise ImportError(
            f"{_FOLDER} {_reason}; run `intopy build` on its source",
            name=_PACKAGE,
        )
    sys.meta_path.insert(0, _Finder())
