"""Expanding expressions: the dispatcher, and Python's own kinds of node."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import cache

from intopy.emit import build
from intopy.languages.lua.codegen.context import BUILTINS
from intopy.languages.lua.optimiser import (
    arithmetic,
    calls,
    constructors,
    logic,
    strings,
    tables,
)
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.types.lattice import ANY

Expansion = Callable[[Optimiser, ast.Call], ast.expr]


def term(optimiser: Optimiser, node: ast.expr) -> Term:
    hints = optimiser.hints
    proven, likely = hints.types.get(node, ANY), hints.likely_kinds.get(node, 0)
    if type(node) is ast.Name:
        is_fixed = node.id in optimiser.imports.origins or node.id in BUILTINS
        is_stable = is_fixed or node in hints.unshared
        return Term(node, is_stable, proven, likely)
    if type(node) is ast.Constant:
        return Term(node, True, proven)
    expanded = _expand(optimiser, node)
    is_stable = type(expanded) is ast.Name and optimiser.is_temporary(expanded.id)
    return Term(expanded, is_stable, proven, likely)


def expand(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    return term(optimiser, node).node


def terms(
    optimiser: Optimiser, nodes: Iterable[ast.expr], earlier: list[Term] | None = None
) -> list[Term]:
    return optimiser.out.extend(earlier or [], nodes, lambda n: term(optimiser, n))


def atoms(
    optimiser: Optimiser, nodes: Iterable[ast.expr], earlier: list[Term] | None = None
) -> list[Term]:
    return optimiser.out.extend(
        earlier or [], nodes, lambda node: optimiser.atom(term(optimiser, node))
    )


@cache
def _expansions() -> dict[str, Expansion]:
    return {
        **arithmetic.EXPANSIONS,
        **calls.EXPANSIONS,
        **constructors.EXPANSIONS,
        **logic.EXPANSIONS,
        **strings.EXPANSIONS,
        **tables.EXPANSIONS,
    }


def _expand(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    if type(node) is ast.Call:
        expansion = _expansions().get(optimiser.helper_name(node))
        if expansion is not None:
            return expansion(optimiser, node)
        return calls.direct(optimiser, node)
    if node in optimiser.hints.accesses:
        assert isinstance(node, (ast.Attribute, ast.Subscript))
        return tables.read(optimiser, node)
    if type(node) is ast.BinOp:
        left, right = terms(optimiser, (node.left, node.right))
        node.left, node.right = left.node, right.node
    elif type(node) is ast.Compare:
        return logic.comparison(optimiser, node)
    elif type(node) is ast.BoolOp:
        return logic.chain(optimiser, node)
    elif type(node) is ast.IfExp:
        return logic.choice(optimiser, node)
    elif type(node) is ast.UnaryOp:
        node.operand = expand(optimiser, node.operand)
    elif type(node) is ast.Tuple:
        node.elts = [item.node for item in terms(optimiser, node.elts)]
    elif type(node) is ast.NamedExpr:
        optimiser.emit(build.assign(node.target.id, expand(optimiser, node.value)))
        return build.name(node.target.id)
    elif isinstance(node, (ast.Starred, ast.Subscript)):
        node.value = expand(optimiser, node.value)
    return node


def in_place(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    """Expands the parts of a call that stays."""
    values = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
    if type(node.func) is ast.Attribute and node.func not in optimiser.hints.accesses:
        values[0] = ast.Constant(None)
    parts = [part.node for part in terms(optimiser, values)]
    if type(parts[0]) is not ast.Constant:
        node.func = parts[0]
    node.args = parts[1 : len(node.args) + 1]
    for keyword, value in zip(node.keywords, parts[len(node.args) + 1 :], strict=True):
        keyword.value = value
    return node
