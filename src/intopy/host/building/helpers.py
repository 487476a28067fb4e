"""Adding the helpers that a package calls to its build, so that the calls are direct.

Each is read from its one source in intopy, with only what it needs. A class is
imported rather than copied, since `except` and `isinstance` go by its identity.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Final

from intopy.host.building import runtime_functions
from intopy.host.building.package import (
    Module,
    Package,
    bound_by,
    bound_names,
    header_length,
    parse_module,
)

_FRONTS: Final = ("intopy.ported", "intopy.runtime.lua")
_SHORTCUTS: Final = "intopy.runtime.lua.ported.shortcuts."
_HELPERS: Final = re.compile(
    rf"intopy\.runtime\.(integers|typed_lua\.\w+)|{re.escape(_SHORTCUTS)}\w+"
)
# As with those of the shortcuts, no other code tests the class of their instances.
_COPIED_CLASSES: Final = ("Cell",)


def add_helpers(package: Package, refused: Collection[str], with_runtime: bool) -> None:
    """`refused` has the paths of any copies that mypyc could not compile.

    Rewrites know the functions of Lua's runtime by their imports, so those must be
    added after them, by `with_runtime`.
    """
    runtime = runtime_functions.FUNCTIONS if with_runtime else {}
    copier = _Copier(package, refused, runtime)
    for module in package.compiled:
        copier.redirect_imports(module)
    for module, kept in copier.copies.values():
        header = module.tree.body[: header_length(module.tree)]
        in_order = [each for at in sorted(kept) for each in kept[at]]
        module.tree.body = header + in_order
        package.modules[module.name] = module


class _Copier:
    def __init__(
        self,
        package: Package,
        refused: Collection[str],
        runtime: Mapping[str, list[str]],
    ) -> None:
        self._package, self._refused, self._runtime = package, refused, runtime
        # For each helper module, its copy and what stands for its nth statement there.
        self.copies: dict[str, tuple[Module, dict[int, list[ast.stmt]]]] = {}
        self._needed: set[tuple[str, str]] = set()

    def redirect_imports(self, module: Module) -> None:
        for node in ast.walk(module.tree):
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list):
                    block[:] = [new for it in block for new in self._split(module, it)]

    def _split(self, module: Module, statement: ast.stmt) -> list[ast.stmt]:
        if not isinstance(statement, ast.ImportFrom):
            return [statement]
        source = module.source_of(statement)
        if not (
            source in _FRONTS or source in self._runtime or _HELPERS.fullmatch(source)
        ):
            return [statement]
        by_home: dict[str, list[ast.alias]] = {}
        for alias in statement.names:
            home, name = _definition(source, alias.name)
            if not (own := self._home_in_build(home, name)):
                own, name = (
                    (home, name) if _HELPERS.fullmatch(home) else (source, alias.name)
                )
            renamed = ast.alias(name, alias.asname or alias.name)
            by_home.setdefault(own, []).append(alias if name == alias.name else renamed)
        return [
            ast.copy_location(ast.ImportFrom(home, names, 0), statement)
            for home, names in by_home.items()
        ]

    def _home_in_build(self, home: str, name: str) -> str | None:
        """None unless it is copied."""
        is_runtime = name in self._runtime.get(home, ())
        if not (is_runtime or _HELPERS.fullmatch(home) and _can_copy(home, name)):
            return None
        title = "_".join(home.split(".")[-2 if is_runtime else -1 :])
        own = f"{self._package.support}.{title}"
        path = own.replace(".", "/") + ".py"
        # An earlier copy has been rewritten by now, and can take no more.
        if path in self._refused or own in self._package.modules:
            return None
        if home not in self.copies:
            self.copies[home] = parse_module(own, path, _source(home)), {}
        (self._need_of_runtime if is_runtime else self._need)(home, name)
        return own

    def _need_of_runtime(self, home: str, name: str) -> None:
        """Keeps a listed function, and makes constants of the other names it reads."""
        if (home, name) in self._needed:
            return
        self._needed.add((home, name))
        module, kept = self.copies[home]
        kept.setdefault(-1, runtime_functions.heading(home))
        source, original = _definition(home, name)
        for at, statement in enumerate(module.tree.body):
            if name not in _global_names(statement):
                continue
            if original not in self._runtime.get(source, ()):
                kept[-1] += runtime_functions.constant(name)
            elif isinstance(statement, ast.FunctionDef):
                runtime_functions.loosen_types(statement)
                kept[at] = [statement]
                for read in _read_names(statement):
                    self._need_of_runtime(home, read)
            else:
                part = ast.ImportFrom(source, [ast.alias(original, name)], 0)
                kept[-1] += self._split(module, ast.copy_location(part, statement))
            return

    def _need(self, home: str, name: str) -> None:
        """Keeps what binds a global of a helper module, and all that this reads."""
        if (home, name) in self._needed:
            return
        self._needed.add((home, name))
        module, kept = self.copies[home]
        for at, statement in enumerate(module.tree.body):
            if name not in bound_names(statement):
                continue
            if isinstance(statement, ast.ImportFrom):
                names = [it for it in statement.names if bound_by(it) == name]
                part = ast.ImportFrom(statement.module, names, 0)
                parts = self._split(module, ast.copy_location(part, statement))
                kept.setdefault(at, []).extend(parts)
            elif not _can_copy(home, name):
                part = ast.ImportFrom(home, [ast.alias(name)], 0)
                kept[at] = [ast.copy_location(part, statement)]
            elif at not in kept:
                kept[at] = [statement]
                for read in _read_names(statement):
                    self._need(home, read)


@cache
def _source(module: str) -> bytes:
    """Importing Lua's runtime, as `find_spec` would, takes long."""
    path = Path(__file__).parents[3].joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else Path(f"{path}.py")).read_bytes()


@cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(_source(module)).body


def _definition(module: str, name: str) -> tuple[str, str]:
    """The module that defines what another gives by this name, and its name there."""
    for statement in _statements(module):
        match statement:
            case ast.ImportFrom(
                str(source), names
            ) if source in runtime_functions.FUNCTIONS or _HELPERS.fullmatch(source):
                for alias in names:
                    if bound_by(alias) == name:
                        return _definition(source, alias.name)
    return module, name


def _can_copy(module: str, name: str) -> bool:
    for statement in _statements(module):
        if name in bound_names(statement):
            if isinstance(statement, ast.ClassDef):
                return name in _COPIED_CLASSES or module.startswith(_SHORTCUTS)
            # Compiled code has no frames.
            return "_getframe" not in ast.unparse(statement)
    return False


def _global_names(statement: ast.stmt) -> Collection[str]:
    """Those that it binds, without the variables of its comprehensions."""
    match statement:
        case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return [name]
    return [*bound_names(statement)]


def _read_names(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()):
                yield name
            case ast.Call(ast.Name("cast"), [ast.Constant(str(annotation)), _]):
                yield from re.findall(r"\w+", annotation)
