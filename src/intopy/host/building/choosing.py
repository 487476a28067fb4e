"""Which modules stay interpreted, and why. All others are compiled, if mypyc can."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Final

from intopy.host.building import dynamic_parts
from intopy.host.building.package import (
    Module,
    Package,
    bound_by,
    bound_names,
    main_block,
)

# Reasons that go without saying, so the report leaves these modules out.
NOTHING_TO_COMPILE: Final = "it has no function or class"
TESTS: Final = "it holds tests"

# What `transpile` writes is known by the name that starts its runtime. Each runtime
# reads Python's frames, to place errors or to make tail calls.
_EXACT: Final = "it is exact code, whose runtime reads Python's frames"
_GENERATED: Final = {
    "intopy.runtime.lua.start": _EXACT,
    "intopy.runtime.lua.launch": _EXACT,
    "intopy.runtime.grammar.Parser": "build does not support grammars",
    "intopy.runtime.scheme.program.start": "it is Scheme, whose runtime reads frames",
    "intopy.runtime.monkey.start": "build does not support Monkey",
}
# The code that rewrites add names these. For others it uses `editing.builtin`.
_NEEDED_BUILTINS: Final = frozenset(
    {"bool", "float", "int", "object", "str", "super"}
    | {"__import__", "delattr", "globals", "setattr"}
    | {"AssertionError", "AttributeError", "OverflowError", "RuntimeError"}
    | {"StopIteration", "ValueError"}
)


def choose(package: Package) -> None:
    """Gives each module that must stay interpreted the first reason that applies."""
    for module in package.compiled:
        reasons = (rule(module, package) for rule in RULES)
        module.reason = next(filter(None, reasons), "")


def _imports(module: Module, root: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that is bound, and its meaning in full, as `intopy.ported.wrap`."""
    for node in ast.walk(root):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield bound_by(alias), alias.name if alias.asname else bound_by(alias)
        elif isinstance(node, ast.ImportFrom):
            source = module.source_of(node)
            yield from ((bound_by(it), f"{source}.{it.name}") for it in node.names)


def _imported_names(module: Module) -> Iterator[str]:
    return (meaning for _, meaning in _imports(module, module.tree))


def _tests(module: Module, package: Package) -> str | None:
    uses_pytest = any(it.split(".")[0] == "pytest" for it in _imported_names(module))
    return TESTS if uses_pytest or module.name.endswith(".conftest") else None


def _generated(module: Module, package: Package) -> str | None:
    reasons = map(_GENERATED.get, _imported_names(module))
    return next(filter(None, reasons), None)


def _odd_name(module: Module, package: Package) -> str | None:
    """mypyc doesn't give such an extension the entry point that Python looks for."""
    return None if module.name.isascii() else "its name is not ASCII"


def _only_imports(module: Module, package: Package) -> str | None:
    if not (module.is_package or module.name.endswith(".__main__")):
        return None
    code = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
    has_code = any(isinstance(node, code) for node in ast.walk(module.tree))
    return None if has_code else NOTHING_TO_COMPILE


def _star_import(module: Module, package: Package) -> str | None:
    """mypyc takes one without a word, and binds none of its names."""
    is_found = any(name.endswith(".*") for name in _imported_names(module))
    return "it has an `import *`" if is_found else None


def _hidden_builtin(module: Module, package: Package) -> str | None:
    for statement in module.tree.body:
        if hidden := _NEEDED_BUILTINS.intersection(bound_names(statement)):
            return f"line {statement.lineno} hides the built-in {min(hidden)}"
    return None


def _clashing_import(module: Module, package: Package) -> str | None:
    """mypyc puts what a function imports among the module's variables."""
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for statement in module.tree.body:
        imported = dict(_imports(module, statement))
        for name in bound_names(statement):
            meanings[name].add(imported.get(name, ""))
    for function in ast.walk(module.tree):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            for name, meaning in _imports(module, function):
                meanings[name].add(meaning)
                if len(meanings[name]) > 1:
                    return f"{function.name} imports {name}, which has another meaning"
    return None


def _early_main(module: Module, package: Package) -> str | None:
    """A compiled module is always imported, and only then is its last block run."""
    block = main_block(module.tree)
    for statement in module.tree.body:
        for node in ast.walk(statement) if statement is not block else ():
            if isinstance(node, ast.Compare):
                sides = {ast.unparse(it) for it in (node.left, *node.comparators)}
                if {"__name__", "'__main__'"} <= sides:
                    return f"line {node.lineno} tests __name__ before the module's end"
    return None


RULES: Final[tuple[Callable[[Module, Package], str | None], ...]] = (
    _tests,
    _generated,
    _only_imports,
    _odd_name,
    _star_import,
    _hidden_builtin,
    _clashing_import,
    dynamic_parts.needs_interpreter,
    _early_main,
)
