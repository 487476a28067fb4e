"""A lambda in code that mypy finds dead has no type, and mypyc crashes on it."""

from __future__ import annotations

import ast

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    any_type,
    expression,
    own_expressions,
    parameters,
    replace_statements,
    statements,
)


def name_dead_lambdas(package: Package) -> None:
    """Each becomes a `def`, since a later rewrite may show mypy that it is live."""
    known = package.types.expressions
    for module in package.compiled:
        lambdas = {it for it in walk([module.tree]) if isinstance(it, ast.Lambda)}
        if dead := {it for it in lambdas if it not in known}:
            _name_in(module, dead)


def _name_in(module: Module, dead: set[ast.Lambda]) -> None:
    changes: dict[ast.AST, ast.expr] = {}

    def with_functions(statement: ast.stmt) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        for node in own_expressions(statement):
            if isinstance(node, ast.Lambda) and node in dead:
                name = f"_intopy_lambda_{len(changes)}"
                changes[node] = expression(name)
                made.append(_function(module, name, node))
        return [*made, statement]

    any_type(module)
    replace_statements(module.tree, with_functions)
    replace_below([module.tree], changes)


def _function(module: Module, name: str, source: ast.Lambda) -> ast.stmt:
    [function] = statements(f"def {name}(): pass")
    assert isinstance(function, ast.FunctionDef)
    function.args, function.body = source.args, [ast.Return(source.body)]
    function.returns = any_type(module)
    for parameter in parameters(function):
        parameter.annotation = any_type(module)
    return function
