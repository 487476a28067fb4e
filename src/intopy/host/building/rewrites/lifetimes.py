"""A local keeps a file, or another object whose end can be seen, until the call ends.

mypyc drops each variable at its last use.
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit.idioms.trees import stored_in
from intopy.emit.walking import walk
from intopy.host.building.inference import classes_of
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.editing import (
    ANY,
    Function,
    any_type,
    own_nodes,
    replace_statements,
    statements,
)

# Stubs seldom declare `__del__`, but a class that has one offers one of the others.
_ENDINGS: Final = frozenset({"__del__", "__exit__", "close"})
_HOLDING: Final = f"""
_intopy_held: {ANY!r} = {{}}
try: pass
finally: _intopy_held.clear()
"""


def keep_locals_alive(package: Package) -> None:
    types = package.types
    nodes = walk(module.tree for module in package.modules.values())
    has_weak = any(
        types.full_name(it).startswith(("weakref.", "_weak")) for it in nodes
    )
    own = set(types.classes.values())

    def is_watched(variable: ast.Name) -> bool:
        return any(
            (
                (has_weak or "__del__" in base.names)
                if base in own
                else not _ENDINGS.isdisjoint(base.names)
            )
            for info in classes_of(types.declared(variable))
            for base in info.mro
        )

    for module in (it for it in package.compiled if not it.is_helper):
        for function in walk([module.tree]):
            if not isinstance(function, Function):
                continue
            if names := {it.id for it in _assigned(function) if is_watched(it)}:
                _hold(module, function, names)


def _targets(node: ast.AST) -> list[ast.Name]:
    """The variables that a statement assigns or deletes."""
    match node:
        case ast.Assign(targets) | ast.Delete(targets):
            found = walk(targets)
        case ast.AnnAssign(target, _, ast.expr()):
            found = [target]
        case _:
            return []
    names = (it for it in found if isinstance(it, ast.Name))
    return [it for it in names if not isinstance(it.ctx, ast.Load)]


def _assigned(function: Function) -> list[ast.Name]:
    """The targets of those locals that only its own statements change."""
    own = own_nodes(function)
    targets = [it for node in own for it in _targets(node)]
    others = stored_in(
        *(it for it in own if type(it) is ast.Name and it not in targets)
    )
    for node in walk([function]):
        if isinstance(node, ast.Global | ast.Nonlocal):
            others.update(node.names)
    return [it for it in targets if it.id not in others]


def _hold(module: Module, function: Function, names: set[str]) -> None:
    own = set(own_nodes(function))

    def noted(statement: ast.stmt) -> list[ast.stmt] | None:
        found = [statement]
        for target in _targets(statement) if statement in own else ():
            if target.id in names:
                value = "None" if isinstance(statement, ast.Delete) else target.id
                found += statements(f"_intopy_held[{target.id!r}] = {value}")
        return found

    any_type(module)
    replace_statements(function, noted)
    start, attempt = statements(_HOLDING)
    assert isinstance(attempt, ast.Try)
    at = header_length(function)
    attempt.body, function.body[at:] = function.body[at:], [start, attempt]
