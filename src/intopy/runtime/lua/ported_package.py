"""What ties a ported package to Lua: `require`, and running its programs.

Ported packages depend on every public name here.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Mapping
from functools import partial
from importlib import import_module
from types import MappingProxyType
from typing import Final, NoReturn

from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.core.versions import version_named
from intopy.runtime.lua.loader.chunks import RUN_KEY, Run
from intopy.runtime.lua.loader.ported_files import (
    EXACT_SOURCES,
    IMPORT_ARGUMENTS,
    LOADERS,
)
from intopy.runtime.lua.loader.sources import load_generated
from intopy.runtime.lua.ported.border import BYTES, TEXT
from intopy.runtime.lua.ported.compiled import front_of
from intopy.runtime.lua.ported.declared import declared_global
from intopy.runtime.lua.ported.modules import guard_library, guard_loaded, use_version
from intopy.runtime.lua.ported.registry import PORTS
from intopy.runtime.lua.startup.program import run_ported

__all__ = ["provide", "run_main"]

_NONE: Final[Mapping[str, str]] = MappingProxyType({})
# The exact modules that `require` has had Python import.
_imported: Final[set[str]] = set()


def provide(
    *,
    typed: Mapping[str, str] = _NONE,
    exact: Mapping[str, str] = _NONE,
    byte_strings: bool = False,
    library: str = "",
    pinned: Collection[str] = (),
    version: str = "5.4",
) -> None:
    """Lets `require`, `dofile` and `loadfile` find the calling package's modules.

    Each key is a Lua file, and each value a module's name relative to the package. A
    typed one may end in `:name`, to give that global, or in `:None`, to give nothing.
    With `byte_strings`, the typed modules' strings have a code point for each byte.
    `library` names what they take from Lua's, which no Lua code may then replace.
    Nor may it change the entries of `package.loaded` that are `pinned`.
    `version` is that of Lua, for the package's dynamic and exact code.
    """
    namespace = sys._getframe(1).f_globals
    if "__path__" not in namespace:
        return  # The package's own module is exact, and `require` is running it again.
    package, folder = namespace["__name__"], namespace["__path__"][0]
    use_version(package, version_named(version))
    for file, target in typed.items():
        name, _, export = target.partition(":")
        PORTS.typed_paths.add(_path_of(folder, name))
        loader = partial(
            _load_typed, f"{package}{name}".rstrip("."), export, byte_strings
        )
        LOADERS.setdefault(file, {})[package] = loader
    for file, name in exact.items():
        PORTS.exact_paths.add(path := _path_of(folder, name))
        EXACT_SOURCES[os.path.realpath(path)] = file
        loader = partial(_load_exact, file, f"{package}{name}".rstrip("."), path)
        LOADERS.setdefault(file, {})[package] = loader
    if library:
        guard_library(package, library.split())
    if pinned:
        guard_loaded(package, pinned)


def _path_of(folder: str, name: str) -> str:
    stem = os.path.join(folder, *name.split("."))
    path = os.path.join(stem, "__init__.py")
    return path if os.path.isfile(path) else f"{stem}.py"


def run_main(main: Callable[[], object], script: str) -> NoReturn:
    """Runs a typed program as the `lua` command would run `script`, and exits.

    It gets Lua's `arg`, a deep stack, and finalizers at its end.
    """
    main = front_of(main)
    sys.exit(run_ported(lambda _: lambda *_: _nothing(main()), script))


def _nothing(_: object) -> Results:
    return ()


def _load_typed(
    name: str, export: str, byte_strings: bool, file_name: str, environment: Value
) -> Function:
    def chunk(*_: Value) -> Results:
        module = import_module(name)
        if export == "None":
            return ()
        border = BYTES if byte_strings else TEXT
        if not export:
            return border.to_lua(module)
        return border.outward(getattr(module, export), declared_global(module, export))

    return chunk


def _load_exact(
    file: str, name: str, path: str, file_name: str, environment: Value
) -> Function:
    """Under a Python host, the first run is an import, which later imports share."""
    chunk = load_generated(file_name, path, environment, is_port=True)
    if DEFAULT_STATE.is_main_program or environment is not DEFAULT_STATE.globals:
        return chunk

    def import_once(*arguments: Value) -> Results:
        from intopy.runtime.lua.interop.callbacks import callback
        from intopy.runtime.lua.interop.modules import IMPORTS

        if name in _imported:
            return chunk(*arguments)
        IMPORT_ARGUMENTS[file] = arguments
        try:
            callback(IMPORTS, lambda: _nothing(import_module(name)) or None)()
        finally:
            IMPORT_ARGUMENTS.pop(file, None)
        _imported.add(name)
        run: Run = vars(sys.modules[name])[RUN_KEY]
        return run.results

    return import_once
