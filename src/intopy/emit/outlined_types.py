"""Annotations for the functions ("blocks") that outlining makes."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from typing import TypeAlias

from intopy.emit import build
from intopy.emit.walking import walk

ScopeNode: TypeAlias = ast.FunctionDef | ast.Module
# The annotation for a variable of a function or module.
TypeOf: TypeAlias = Callable[[ScopeNode, str], ast.expr]


def outcome_type(has_jumps: bool, returned: ast.expr | None) -> ast.expr:
    members: list[ast.expr] = [build.name("int")] * has_jumps
    if returned is not None:
        members.append(build.subscript(build.name("tuple"), returned))
    return build.union([*members, ast.Constant(None)])


def _mentions(roots: Iterable[ast.AST], blocks: list[ast.FunctionDef]) -> Counter[str]:
    """How often each name occurs. A `global` counts, unless outlining added it."""
    own = {statement for block in blocks for statement in block.body}
    names: Counter[str] = Counter()
    for node in walk(roots):
        if isinstance(node, ast.Name):
            names[node.id] += 1
        elif isinstance(node, ast.FunctionDef):
            names[node.name] += 1
        elif isinstance(node, ast.arg):
            names[node.arg] += 1
        elif isinstance(node, ast.Global) and node not in own:
            names.update(node.names)
    return names


def _statements(body: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], int]]:
    """The list and the index of each statement in one scope."""
    pending = [body]
    for suite in pending:
        for position, statement in enumerate(suite):
            yield suite, position
            if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
                pending += (getattr(statement, name, []) for name in ("body", "orelse"))


def _assign_definitions(
    block: ast.FunctionDef, shared: set[str], taken: Container[str]
) -> None:
    """mypy rejects `def f` for a nonlocal `f`, so it becomes `def _f` and `f = _f`."""
    for suite, position in reversed([*_statements(block.body)]):
        definition = suite[position]
        if isinstance(definition, ast.FunctionDef) and definition.name in shared:
            name = definition.name
            while definition.name in taken:
                definition.name = f"_{definition.name}"
            suite.insert(position + 1, build.assign(name, build.name(definition.name)))


def declare_shared(
    scope: ScopeNode, blocks: list[ast.FunctionDef], own: set[str], type_of: TypeOf
) -> list[ast.stmt]:
    """Declares those of a scope's `own` variables that a block must share.

    The rest become the block's, and have their types inferred there. The blocks are not
    yet in the scope's body.
    """
    if not blocks:
        return []
    everywhere = _mentions([scope, *blocks], blocks)
    parameters = scope.args.args if isinstance(scope, ast.FunctionDef) else []
    declared = {parameter.arg for parameter in parameters}
    shared: set[str] = set()
    for block in blocks:
        inside = _mentions([block], blocks)
        inside.subtract(
            name
            for node in walk([block])
            if isinstance(node, ast.Global) and node not in block.body
            for name in node.names
        )
        for statement in block.body[:2]:
            if isinstance(statement, ast.Global | ast.Nonlocal):
                statement.names = [
                    name
                    for name in statement.names
                    if name not in own or everywhere[name] > inside[name]
                ]
                shared.update(own.intersection(statement.names))
                if not statement.names:
                    block.body.remove(statement)
    for block in blocks:
        _assign_definitions(block, shared, everywhere)
    flags: dict[str, ast.expr] = {}
    for body in (scope.body, *(block.body for block in blocks)):
        for suite, position in _statements(body):
            match suite[position]:
                case ast.AnnAssign(ast.Name(name) as target, _, value) if (
                    name in shared
                ):
                    plain = ast.Assign([target], value) if value else ast.Pass()
                    suite[position] = ast.copy_location(plain, suite[position])
                case ast.Assign([ast.Name(name)], ast.Constant(bool())):
                    flags[name] = build.name("bool")
    return [
        ast.AnnAssign(
            build.target(name), flags.get(name) or type_of(scope, name), None, 1
        )
        for name in sorted(shared - declared)
    ]
