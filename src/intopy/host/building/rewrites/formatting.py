"""Formatting calls `__format__`, and `%` takes a tuple's items, as in Python.

Given a literal template, mypyc calls `str` on each value as it is.
"""

from __future__ import annotations

import ast

from mypy.types import Instance

from intopy.emit.walking import walk
from intopy.host.building.inference import Types, members
from intopy.host.building.package import Package
from intopy.host.building.rewrites.editing import builtin, call, cast


def keep_formatting(package: Package) -> None:
    types = package.types
    has_own_format = any("__format__" in it.names for it in types.classes.values())
    for module in package.compiled:
        for node in walk([module.tree]):
            match node:
                case ast.BinOp(ast.Constant(str() | bytes() as text), ast.Mod(), given):
                    if not isinstance(given, ast.Tuple) and _may_be_tuple(types, given):
                        node.left = cast(module, node.left, type(text).__name__)
                case ast.FormattedValue(value, -1, None) if has_own_format:
                    node.value = call(builtin(module, "format"), value)
                case ast.Attribute(ast.Constant(str()), "format") if has_own_format:
                    node.value = cast(module, node.value, "str")


def _may_be_tuple(types: Types, value: ast.expr) -> bool:
    kinds = "builtins.int", "builtins.float", "builtins.str", "builtins.bytes"
    return not all(
        isinstance(it, Instance) and any(map(it.type.has_base, kinds))
        for it in members(types.of(value))
    )
