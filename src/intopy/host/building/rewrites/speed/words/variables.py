"""What the variables of a function or a module are given."""

from __future__ import annotations

import ast
from collections import Counter

from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    COMPREHENSIONS,
    SCOPES,
    Function,
    own_nodes,
    parameters,
)
from intopy.host.building.rewrites.speed.words.ranges import Fits, Ranges


def find_constants(package: Package) -> dict[str, int]:
    """The modules' private integers that are assigned once, by their full names."""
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


def _constants_of(module: Module) -> dict[str, int]:
    stores = Counter(
        node.id
        for node in walk([module.tree])
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
    )
    found = {}
    for statement in module.tree.body:
        for target, value in assignments(statement):
            is_steady = target.id.startswith("_") and stores[target.id] == 1
            if (
                is_steady
                and isinstance(value, ast.Constant)
                and type(value.value) is int
            ):
                found[target.id] = value.value
    return found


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


def steady_locals(function: Function) -> set[str]:
    """Those that only its own statements can see or change."""
    own = own_nodes(function)
    found = {each.arg for each in parameters(function)}
    for node in own:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
    for node in own:
        if isinstance(node, ast.Global | ast.Nonlocal):
            found.difference_update(node.names)
        elif isinstance(node, ast.NamedExpr):
            found.discard(node.target.id)
        elif isinstance(node, SCOPES + COMPREHENSIONS):
            found.difference_update(getattr(it, "id", "") for it in walk([node]))
            found.discard(getattr(node, "name", ""))
        elif isinstance(node, ast.MatchAs | ast.ExceptHandler | ast.alias):
            found.difference_update((node.name, getattr(node, "asname", "")))
    return found


def find_ranges(function: Function, steady: set[str], ranges: Ranges) -> None:
    """Tells `ranges` of each local whose every value fits in a word."""
    own = own_nodes(function)
    given = [pair for node in own for pair in assignments(node)]
    targets = {target for target, _ in given}
    names = {target.id for target in targets} & steady
    names -= {each.arg for each in parameters(function)}
    for node in own:
        match node:
            case ast.Name(_, ast.Load()) if ranges.is_integer(node):
                pass
            case ast.Name(name) if node not in targets:
                names.discard(name)
    known = ranges.variables = dict.fromkeys(names, Fits.BOTH)
    earlier = None
    while known != earlier:
        earlier = known.copy()
        for target, value in given:
            if target.id in known:
                known[target.id] &= ranges.fits(value)
