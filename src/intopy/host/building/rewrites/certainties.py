"""Spells out two things that mypy is sure of, where mypyc would refuse the module."""

from __future__ import annotations

import ast
from functools import partial

from mypy import nodes
from mypy.types import CallableType, NoneType, UninhabitedType, get_proper_type

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Package
from intopy.host.building.rewrites.editing import replace_statements, statements


def spell_certainties(package: Package) -> None:
    types = package.types
    for module in package.compiled:
        changes: dict[ast.AST, ast.expr] = {
            it: ast.Constant(None) for it in walk([module.tree]) if _is_none(types, it)
        }
        replace_below([module.tree], changes)
        replace_statements(module.tree, partial(_with_end, types))


def _is_none(types: Types, node: ast.AST) -> bool:
    """mypyc won't read a local with no annotation where a test has shown it is None."""
    if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
        return False
    found = types.reference(node)
    return (
        found is not None
        and found.kind == nodes.LDEF
        and isinstance(found.node, nodes.Var)
        and found.node.is_inferred
        and isinstance(types.of(node), NoneType)
    )


def _with_end(types: Types, statement: ast.stmt) -> list[ast.stmt] | None:
    """Another rewrite may hide from mypy that a call never returns."""
    match statement:
        case ast.Expr(ast.Call(function)):
            callee = types.of(function)
            if isinstance(callee, CallableType):
                result = get_proper_type(callee.ret_type)
                if isinstance(result, UninhabitedType) and not result.ambiguous:
                    return [statement, *statements("raise AssertionError")]
    return None
