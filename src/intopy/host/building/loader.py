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
    from typing import Any

# For each compiled module: its source's path from the package's folder, and the block
# that `python -m` runs, on the lines that it has there.
MODULES: dict[str, tuple[str, str]] = {}
# For each Scheme module with compiled procedures: its path, the module that has them,
# and the index of the statement after which each may be called.
PROCEDURES: dict[str, tuple[str, str, dict[str, int]]] = {}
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


class _SchemeLoader(SourceFileLoader):
    """Adds statements to the syntax tree, since a source map goes by the text."""

    def get_code(self, fullname: str | None = None) -> CodeType:
        from _ast import PyCF_ONLY_AST

        def parse(source: str | bytes) -> Any:
            return compile(source, self.path, "exec", PyCF_ONLY_AST, dont_inherit=True)

        _, home, ready = PROCEDURES[self.name]
        tree = parse(self.get_data(self.path))
        runtime = (
            "__import__('intopy.runtime.scheme.compiled', fromlist=['use_compiled'])"
        )
        for name in sorted(ready, key=ready.__getitem__, reverse=True):
            [added] = parse(
                f"{runtime}.use_compiled(globals(), {home!r}, {name!r})"
            ).body
            tree.body.insert(ready[name] + 1, added)
        code: CodeType = compile(tree, self.path, "exec", dont_inherit=True)
        return code


class _Finder:
    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> ModuleSpec | None:
        # Another package may have taken this one's name since.
        is_imported = getattr(sys.modules.get(__name__), "__dict__", None) is globals()
        return (
            _spec_of(name)
            if is_imported and (name in MODULES or name in PROCEDURES)
            else None
        )


def _spec_of(name: str) -> ModuleSpec:
    path = os.path.join(_FOLDER, *(MODULES.get(name) or PROCEDURES[name])[0].split("/"))
    loader = _Loader if name in MODULES else _SchemeLoader
    spec = spec_from_file_location(name, path, loader=loader(name, path))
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
        if field:
            _watch(heir, [name])
        if earlier:
            earlier.__get__(None, heir)(**options)
        else:
            super(cls, heir).__init_subclass__(**options)  # type: ignore[arg-type]

    setattr(cls, "__init_subclass__", classmethod(init_subclass))  # noqa: B010


def _start_with(
    cls: type, name: str, field: GetSetDescriptorType, value: object
) -> None:
    """Compiled code reads the field, so a Python subclass's value must go there."""
    usual: Callable[..., object] = cls.__new__

    def new(*values: object, **named: object) -> object:
        field.__set__(instance := usual(*values, **named), value)
        return instance

    setattr(cls, name, _Default(field, value))
    setattr(cls, "__new__", staticmethod(new))  # noqa: B010


class _Abstract:
    __isabstractmethod__ = True

    def __init__(self, member: Any) -> None:
        self._member = member

    def __get__(self, instance: object, cls: type | None = None) -> object:
        return self if instance is None else self._member.__get__(instance, cls)

    def __call__(self, *values: object, **named: object) -> object:
        return self._member(*values, **named)


def make_abstract(cls: type, names: list[str]) -> None:
    """Does what `ABCMeta` would have. `names` are its own abstract methods."""
    for name in names:
        setattr(cls, name, _Abstract(vars(cls)[name]))
    __import__("_abc")._abc_init(cls)


def _watching() -> Any:
    """The module of `native/watching.c`."""
    return __import__(f"{__name__}.watching", fromlist=["KEY"])


def _refuse(owner: ModuleType | type, name: str, *given: object) -> None:
    """`given` is the new value, or nothing for a deletion."""
    old = vars(owner).get(name, _refuse)
    for new in given:
        # Python binds a submodule in its package when it first imports it.
        is_submodule = new is sys.modules.get(f"{owner.__name__}.{name}", _refuse)
        # Lua's runtime wraps some methods, for Python's calls alone.
        is_wrapper = getattr(new, "for_the_port_", 0) is old
        if new is old or type(new) is _Default or is_wrapper:
            return
        if is_submodule and name not in vars(owner):
            return
    raise AttributeError(
        f"cannot replace {owner.__name__}.{name} in a build, since compiled code"
        f" would keep the old one; use the source of {_PACKAGE} for this"
    )


def fix_globals(namespace: dict[str, object], names: str) -> None:
    """Has a module refuse other values for these."""
    module, watching = sys.modules[str(namespace["__name__"])], _watching()
    if getattr(module, "__dict__", None) is namespace:
        namespace[watching.KEY] = dict.fromkeys(names.split(), _refuse)
        module.__class__ = _joined(type(module), watching.compiled_module)


def fix_members(cls: type, names: str) -> None:
    """Has a class refuse other values for these."""
    # mypyc may have made it a plain class after all.
    if "__mypyc_attrs__" in vars(cls):
        watching = _watching()
        watching.set_metaclass(cls, _joined(type(cls), watching.compiled_type))
        _watch(cls, names.split())


def _watch(cls: type, names: list[str]) -> None:
    key = _watching().KEY
    setattr(cls, key, vars(cls).get(key, {}) | dict.fromkeys(names, _refuse))


_joins: dict[type, Any] = {}


def _joined(own: type, watcher: type) -> Any:
    if issubclass(own, watcher):
        return own
    if issubclass(watcher, own):
        return watcher
    return _joins.setdefault(own, type(watcher.__name__, (own, watcher), {}))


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
