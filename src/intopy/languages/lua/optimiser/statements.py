"""Expanding statements."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.comments import is_comment
from intopy.emit.names import Imports, Namespace
from intopy.languages.lua.codegen.hints import Hints
from intopy.languages.lua.optimiser import calls, expressions, loops, strings, tables
from intopy.languages.lua.optimiser.context import Optimiser, Scope

_MAX_NESTED_TESTS: Final = 24


def optimise(
    body: list[ast.stmt], imports: Imports, names: Namespace, hints: Hints
) -> list[ast.stmt]:
    """Takes a chunk in function form."""
    # One namespace serves every function, so it must avoid the names of them all.
    names.reserve(imports.invented)
    optimiser = Optimiser(imports, names, hints)
    opener = body[0]
    assert type(opener) is ast.FunctionDef and type(opener.body[0]) is ast.FunctionDef
    main = opener.body[0]
    main.body = block(optimiser, main.body)
    del optimiser.out  # Its cycle would leave every node to the collector.
    return optimiser.prelude + body


def block(optimiser: Optimiser, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Expands statements that may not run."""
    stale = _clearing(optimiser)
    expand = partial(optimiser.descent.into, _each, optimiser, statements)
    origin, temporaries = optimiser.origin, optimiser.scope.temporaries
    expanded, _ = optimiser.branch(expand)
    optimiser.origin, optimiser.scope.temporaries = origin, temporaries
    return expanded and build.suite(stale + expanded)


def _clearing(optimiser: Optimiser) -> list[ast.stmt]:
    names = optimiser.temporaries_in_use() if optimiser.hints.minds_lifetimes else []
    targets: list[ast.expr] = [build.target(name) for name in names]
    return [ast.Assign(targets, ast.Constant(None))] if names else []


def _each(optimiser: Optimiser, statements: list[ast.stmt]) -> None:
    scope = optimiser.scope
    for statement in statements:
        scope.temporaries = 0
        if "col_offset" in statement.__dict__:
            optimiser.origin = statement
        _statement(optimiser, statement)
        if scope.temporaries:
            optimiser.out.statements += _clearing(optimiser)


def _statement(optimiser: Optimiser, statement: ast.stmt) -> None:
    if type(statement) is ast.FunctionDef:
        outer, optimiser.scope = optimiser.scope, Scope()
        outer.views.pop(statement.name, None)
        statement.body = block(optimiser, statement.body)
        optimiser.scope = outer
    elif type(statement) is ast.If:
        return _branches(optimiser, statement)
    elif type(statement) is ast.For:
        return loops.for_loop(optimiser, statement)
    elif type(statement) is ast.While:
        return loops.while_loop(optimiser, statement)
    elif type(statement) is ast.With:
        item = statement.items[0]
        item.context_expr = hot(optimiser, item.context_expr)
        statement.body = block(optimiser, statement.body)
    elif not optimiser.scope.is_hot or is_comment(statement):
        pass
    elif type(statement) is ast.Assign:
        return _assign(optimiser, statement)
    elif type(statement) is ast.Expr and type(statement.value) is not ast.Constant:
        return _effect(optimiser, statement.value)
    elif type(statement) is ast.Return and statement.value is not None:
        return _return(optimiser, expressions.expand(optimiser, statement.value))
    optimiser.out.statements.append(statement)
    return None


def hot(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    return expressions.expand(optimiser, node) if optimiser.scope.is_hot else node


def forget(optimiser: Optimiser, target: ast.expr) -> None:
    """Drops the views of variables that are being assigned."""
    for part in target.elts if type(target) is ast.Tuple else (target,):
        if type(part) is ast.Name:
            optimiser.scope.views.pop(part.id, None)


def _assign(optimiser: Optimiser, statement: ast.Assign) -> None:
    target = statement.targets[0]
    if target in optimiser.hints.accesses:
        assert isinstance(target, (ast.Attribute, ast.Subscript))
        return tables.assign(optimiser, target, statement.value)
    if type(target) is ast.Name:
        strings.assign(optimiser, target.id, statement.value)
    else:
        statement.value = expressions.expand(optimiser, statement.value)
        optimiser.emit(statement)
    return forget(optimiser, target)


def _effect(optimiser: Optimiser, node: ast.expr) -> None:
    helper = optimiser.helper_name(node)
    if helper == "store" and type(node) is ast.Call:
        tables.store(optimiser, node)
    elif helper == "append" and type(node) is ast.Call:
        table, value = expressions.atoms(optimiser, node.args)
        tables.append(
            optimiser, [], table, value, optimiser.slow(node, helper, table, value)
        )
    else:
        calls.discard(optimiser, node)


def _return(optimiser: Optimiser, value: ast.expr) -> None:
    """Each call is followed by its own return, which tail calls rely on."""
    while type(value) is ast.IfExp:
        statements, _ = optimiser.out.apart(partial(_return, optimiser, value.body))
        optimiser.emit(ast.If(value.test, statements, []))
        value = value.orelse
    optimiser.emit(ast.Return(value))


def _branches(optimiser: Optimiser, statement: ast.If) -> None:
    """Follows a chain of `elif` in a loop. A test's statements nest it further."""
    statement.test = hot(optimiser, statement.test)
    optimiser.emit(statement)

    def expand_chain() -> None:
        link = statement
        nested = 0
        while True:
            link.body = block(optimiser, link.body)
            if len(link.orelse) != 1 or type(link.orelse[0]) is not ast.If:
                link.orelse = block(optimiser, link.orelse)
                return
            previous, link = link, link.orelse[0]
            optimiser.origin = (
                link if "col_offset" in link.__dict__ else optimiser.origin
            )
            if nested < _MAX_NESTED_TESTS:
                before, link.test = optimiser.out.apart(
                    partial(hot, optimiser, link.test)
                )
                previous.orelse[:0] = before
                nested += bool(before)

    optimiser.branch(expand_chain)
