"""The package that is being built: its files, and the syntax trees of its modules."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source, resolve_name
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from intopy.host.building.inference import Types

# The subpackage that a build adds, for its loader, helpers and compiled code.
SUPPORT: Final = "_intopy"


@dataclass(eq=False)
class Module:
    # In full, as `depot.van`.
    name: str
    # From the folder that holds the package, as `depot/van.py`.
    path: str
    text: str
    # Rewrites change it in place. Tracebacks give the lines that its nodes have.
    tree: ast.Module
    # Why it stays interpreted. Empty if it is compiled.
    reason: str = ""
    # The text of what rewrites have added at its top.
    additions: set[str] = field(default_factory=set)

    @property
    def is_package(self) -> bool:
        return self.path.endswith("/__init__.py")

    @property
    def is_helper(self) -> bool:
        """Whether it is a copy of one of intopy's modules."""
        return self.path.split("/")[1] == SUPPORT

    def source_of(self, statement: ast.ImportFrom) -> str:
        """The full name of the module that an import in this one reads from."""
        parent = self.name if self.is_package else self.name.rpartition(".")[0]
        relative = "." * statement.level + (statement.module or "")
        try:
            return resolve_name(relative, parent)
        except ImportError:
            return relative


class Procedures(NamedTuple):
    """Those of a Scheme module that are compiled."""

    # The module that has their copies.
    home: Module
    # For each, the index of the statement after which its copy may be called.
    ready: dict[str, int]


@dataclass
class Package:
    name: str
    # By their full names.
    modules: dict[str, Module]
    procedures: dict[Module, Procedures] = field(default_factory=dict)

    @property
    def compiled(self) -> list[Module]:
        return [module for module in self.modules.values() if not module.reason]

    @property
    def compiled_procedures(self) -> dict[Module, Procedures]:
        return {key: it for key, it in self.procedures.items() if not it.home.reason}

    @cached_property
    def types(self) -> Types:
        """As they were when first asked for, or at the last `infer_again`."""
        # mypy may be missing, and a build that is up to date has no use for it.
        from intopy.host.building.inference import infer

        return infer({(it.name, it.path): it.tree for it in self.modules.values()})

    def infer_again(self) -> None:
        if self.types.are_stale:
            del self.types

    @property
    def is_library(self) -> bool:
        """Whether it has no program, so that its callers are out of sight."""
        return not any(
            main_block(module.tree) or module.name.endswith(".__main__")
            for module in self.modules.values()
        )

    @property
    def support(self) -> str:
        return f"{self.name}.{SUPPORT}"

    @property
    def loader(self) -> str:
        """An expression for `loader.py` as the build runs, which binds no name."""
        return f"__import__('sys').modules[{self.support!r}]"


def parse_package(name: str, files: Mapping[str, bytes]) -> Package:
    """`files` are by their paths within the package. Those of no module are data."""
    modules = {}
    for path, data in sorted(files.items()):
        if module := module_name(f"{name}/{path}"):
            modules[module] = parse_module(module, f"{name}/{path}", data)
    return Package(name, modules)


def parse_module(name: str, path: str, data: bytes) -> Module:
    text = decode_source(data)
    return Module(name, path, text, parse_quietly(text, path))


def parse_quietly(text: str, path: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text, path)


def module_name(path: str) -> str | None:
    parts = PurePosixPath(path.removesuffix(".py")).parts
    if not path.endswith(".py") or not all(part.isidentifier() for part in parts):
        return None
    return ".".join(parts).removesuffix(".__init__")


def header_length(tree: ast.Module | ast.FunctionDef | ast.AsyncFunctionDef) -> int:
    """How many statements must stay first: the docstring, and `__future__` imports."""
    count = 0 if ast.get_docstring(tree) is None else 1
    for statement in tree.body[count:]:
        if not (
            isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
        ):
            break
        count += 1
    return count


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def bound_names(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield bound_by(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def main_block(tree: ast.Module) -> ast.If | None:
    """The `if __name__ == "__main__":` that ends a module."""
    match tree.body:
        case [*_, ast.If(test=test, orelse=[]) as block]:
            if ast.unparse(test) == "__name__ == '__main__'":
                return block
    return None
