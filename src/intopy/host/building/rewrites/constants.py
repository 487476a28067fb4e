"""The variables of modules that keep their first value, which rewrites may rely on."""

from __future__ import annotations

import ast
import re
from collections import Counter
from typing import Final

from intopy.emit.walking import walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Module, Package

# These change only what `.`, `\w` and the like match.
_FLAGS: Final = ("re.ASCII", "re.DOTALL")


def find_integers(package: Package) -> dict[str, int]:
    return {
        name: node.value
        for name, node in _find_constants(package).items()
        if isinstance(node, ast.Constant) and type(node.value) is int
    }


def find_patterns(package: Package) -> dict[str, re.Pattern[str]]:
    return {
        name: pattern
        for name, node in _find_constants(package).items()
        if (pattern := _pattern_of(node, package.types))
    }


def _pattern_of(value: ast.expr, types: Types) -> re.Pattern[str] | None:
    match value:
        case ast.Call(function, [ast.Constant(str(text)), *flags], []):
            is_plain = all(types.full_name(it) in _FLAGS for it in flags)
            if is_plain and types.full_name(function) == "re.compile":
                try:
                    pattern = re.compile(text)
                except (re.error, OverflowError, RecursionError):
                    return None
                return pattern if pattern.flags == re.UNICODE else None
    return None


def _find_constants(package: Package) -> dict[str, ast.expr]:
    """The values of the private ones that are assigned once, by their full names."""
    changed_from_outside = {
        node.attr
        for node in walk(module.tree for module in package.modules.values())
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    }
    return {
        f"{module.name}.{name}": value
        for module in package.compiled
        for name, value in _constants_of(module).items()
        if name not in changed_from_outside
    }


def _constants_of(module: Module) -> dict[str, ast.expr]:
    stores = Counter(
        node.id
        for node in walk([module.tree])
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
    )
    return {
        target.id: value
        for statement in module.tree.body
        for target, value in assignments(statement)
        if target.id.startswith("_") and stores[target.id] == 1
    }


def assignments(node: ast.AST) -> list[tuple[ast.Name, ast.expr]]:
    """Each variable that a statement gives the value of one expression."""
    match node:
        case ast.Assign([ast.Name() as target], value):
            return [(target, value)]
        case ast.AnnAssign(ast.Name() as target, _, ast.expr() as value):
            return [(target, value)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            if not any(isinstance(it, ast.Starred) for it in (*targets, *values)):
                pairs = zip(targets, values, strict=False)
                return [(to, value) for to, value in pairs if isinstance(to, ast.Name)]
    return []
