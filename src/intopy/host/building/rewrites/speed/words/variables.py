"""What the variables of a function are given."""

from __future__ import annotations

import ast

from intopy.emit.walking import walk
from intopy.host.building.rewrites.constants import assignments
from intopy.host.building.rewrites.editing import (
    COMPREHENSIONS,
    SCOPES,
    Function,
    own_nodes,
    parameters,
)
from intopy.host.building.rewrites.speed.words.ranges import Fits, Ranges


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
