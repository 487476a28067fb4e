"""Which dynamic values only go to shortcuts, and so need no stand-in."""

from __future__ import annotations

import ast
from collections.abc import Set

from intopy.emit.walking import walk
from intopy.host.building.rewrites.editing import (
    COMPREHENSIONS,
    SCOPES,
    own_nodes,
    uncast,
)


def may_stay_bare(function: ast.FunctionDef, operands: Set[ast.AST]) -> set[ast.AST]:
    """`operands` are those that shortcuts take bare. Others may only lead to them."""
    own = own_nodes(function)
    variables = {it.id for it in own if isinstance(it, ast.Name) and _is_stored(it)}
    for node in own:
        if isinstance(node, ast.Global | ast.Nonlocal):
            variables.difference_update(node.names)
        elif isinstance(node, SCOPES + COMPREHENSIONS):
            variables.difference_update(getattr(it, "id", "") for it in walk([node]))
        elif isinstance(node, ast.AugAssign):
            variables.discard(getattr(node.target, "id", ""))
    while True:
        found = {node for node in own if node in operands}
        # A node comes before its children.
        for node in own:
            found.update(_passed_on(node, node in found, variables))
        read = (it for it in own if isinstance(it, ast.Name) and not _is_stored(it))
        escaping = variables.intersection(it.id for it in read if it not in found)
        if not escaping:
            return found
        variables -= escaping


def _is_stored(node: ast.Name) -> bool:
    return isinstance(node.ctx, ast.Store)


def _passed_on(node: ast.AST, is_bare: bool, variables: Set[str]) -> list[ast.AST]:
    match node:
        case ast.Assign([ast.Name(name)], value) if name in variables:
            return [value]
        case ast.NamedExpr(ast.Name(name), value) if is_bare and name in variables:
            return [value]
        case ast.IfExp(_, body, orelse) if is_bare:
            return [body, orelse]
        case ast.Call(_, [_, value]) if is_bare and uncast(node) is not node:
            return [value]
    return []
