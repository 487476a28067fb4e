"""Expanding statements."""

from __future__ import annotations

import ast
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.emit.comments import is_comment
from intopy.emit.names import Imports, Namespace
from intopy.languages.lua.codegen.context import clearings
from intopy.languages.lua.codegen.hints import Hints
from intopy.languages.lua.optimiser import (
    attempts,
    branches,
    calls,
    constructors,
    expressions,
    formulas,
    loops,
    objects,
    stores,
    strings,
    swaps,
)
from intopy.languages.lua.optimiser.context import Optimiser, Scope
from intopy.languages.lua.types.lattice import NUMBER

# Deeper code may be cut into functions, where a `try` would spoil the tail call.
_MAX_BLOCKS_AROUND_A_TAIL_CALL: Final = 12


def optimise(
    body: list[ast.stmt], imports: Imports, names: Namespace, hints: Hints
) -> list[ast.stmt]:
    """Takes a chunk in function form."""
    # One namespace serves every function, so it must avoid the names of them all.
    names.reserve(imports.generated)
    optimiser = Optimiser(imports, names, hints, attempts.settle)
    opener = body[0]
    assert type(opener) is ast.FunctionDef and type(opener.body[0]) is ast.FunctionDef
    main = opener.body[0]
    main.body = block(optimiser, main.body)
    del optimiser.out  # Its cycle would leave every node to the collector.
    return optimiser.prelude + body


def block(optimiser: Optimiser, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Expands statements that may not run."""
    if not statements:
        return statements
    stale = _clearing(optimiser)
    expand = partial(optimiser.descent.visit, _each, optimiser, statements)
    origin, temporaries = optimiser.origin, optimiser.scope.temporaries
    optimiser.depth += 1
    expanded, _ = optimiser.branch(expand)
    optimiser.depth -= 1
    optimiser.origin, optimiser.scope.temporaries = origin, temporaries
    return build.suite(stale + expanded)


def _clearing(optimiser: Optimiser) -> list[ast.stmt]:
    counts_memory = optimiser.hints.counts_memory
    return clearings(optimiser.temporaries_in_use()) if counts_memory else []


def _each(optimiser: Optimiser, statements: list[ast.stmt]) -> None:
    scope = optimiser.scope
    position = 0
    while position < len(statements):
        statement = statements[position]
        if (
            statement in optimiser.hints.declarations
            and type(statement) is ast.Assign
            and constructors.is_record(optimiser, statement.value)
            and optimiser.expands
        ):
            objects.delay(optimiser, statements, position)
            if statements[position] is not statement:
                continue
        if type(statement) is ast.If and statement.orelse:
            branches.drop_else(statements, position)
        scope.temporaries = 0
        if "col_offset" in statement.__dict__:
            optimiser.origin = statement
        is_read = (
            type(statement) is ast.Assign and type(statement.value) is ast.Subscript
        )
        if is_read and swaps.expand(optimiser, statements, position):
            position += swaps.LENGTH
        else:
            _statement(optimiser, statement)
            position += 1
        if scope.temporaries:
            optimiser.out.statements += _clearing(optimiser)


def _statement(optimiser: Optimiser, statement: ast.stmt) -> None:
    if type(statement) is ast.FunctionDef:
        outer, optimiser.scope = optimiser.scope, Scope()
        outer.views.pop(statement.name, None)
        statement.body = block(optimiser, statement.body)
        optimiser.scope = outer
    elif type(statement) is ast.If:
        return branches.branch(optimiser, statement)
    elif type(statement) is ast.For:
        return loops.for_loop(optimiser, statement)
    elif type(statement) is ast.While:
        return loops.while_loop(optimiser, statement)
    elif type(statement) is ast.With:
        item = statement.items[0]
        item.context_expr = hot(optimiser, item.context_expr)
        optimiser.scope.blocks += 1
        statement.body = block(optimiser, statement.body)
        optimiser.scope.blocks -= 1
    elif type(statement) is ast.Expr and is_comment(statement):
        pass
    elif not optimiser.expands:
        optimiser.scope.views.clear()
    elif type(statement) is ast.Assign:
        return _assign(optimiser, statement)
    elif type(statement) is ast.Expr and type(statement.value) is not ast.Constant:
        return _effect(optimiser, statement)
    elif type(statement) is ast.Return and statement.value is not None:
        return _return(optimiser, statement.value)
    optimiser.out.statements.append(statement)
    return None


def hot(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    return expressions.expand(optimiser, node) if optimiser.expands else node


def forget(optimiser: Optimiser, target: ast.expr) -> None:
    """Drops the views of variables that are being assigned."""
    for part in target.elts if type(target) is ast.Tuple else (target,):
        if type(part) is ast.Name:
            optimiser.scope.views.pop(part.id, None)


def _assign(optimiser: Optimiser, statement: ast.Assign) -> None:
    target = statement.targets[0]
    if target in optimiser.hints.accesses:
        return stores.assign(optimiser, statement)
    if type(target) is ast.Name:
        _assign_variable(optimiser, target.id, statement)
    else:
        value = expressions.reduced(optimiser, statement.value).node
        attempts.deliver(optimiser, value, partial(ast.Assign, statement.targets))
    return forget(optimiser, target)


def _assign_variable(optimiser: Optimiser, name: str, statement: ast.Assign) -> None:
    value = statement.value
    if strings.extend(optimiser, name, value):
        return
    # Nothing can come between a wrap and its sum, to see the variable.
    if statement in optimiser.hints.declarations or (
        optimiser.helper_name(value) == "wrap"
    ):
        optimiser.homes[value] = name
    call = calls.call_in(optimiser, value)
    if call is not None and call.use == "first":
        call.destination = name
        found = calls.reduced(optimiser, call)
    else:
        found = expressions.reduced(
            optimiser, strings.regrouped(optimiser, name, value)
        )
    if found.form == "formula" or formulas.is_formula(optimiser, found.node):
        optimiser.scope.likely[name] = found.likely & NUMBER or NUMBER
        optimiser.scope.numbers.add(name)
    if found.node in optimiser.pending:
        attempts.deliver(optimiser, found.node, partial(ast.Assign, statement.targets))
    elif type(found.node) is ast.BinOp:
        optimiser.emit(build.update(name, found.node))
    elif type(found.node) is not ast.Name or found.node.id != name:
        statement.value = found.node
        optimiser.emit(statement)


def _effect(optimiser: Optimiser, statement: ast.Expr) -> None:
    node = statement.value
    helper = optimiser.helper_name(node)
    if helper == "store" and type(node) is ast.Call:
        stores.store(optimiser, statement, node)
    elif helper == "append" and type(node) is ast.Call:
        parts = expressions.operands(optimiser, node.args)
        node.args = [optimiser.noted(part) for part in parts]
        stores.append(optimiser, statement, node, node.args)
    else:
        calls.discard(optimiser, statement)


def _is_nil_and_message(value: ast.expr) -> bool:
    """A failure is too rare to be worth expanding."""
    match value:
        case ast.Tuple([ast.Constant(None), _]):
            return True
    return False


def _return(optimiser: Optimiser, value: ast.expr) -> None:
    call = calls.call_in(optimiser, value)
    if _is_nil_and_message(value):
        optimiser.emit(ast.Return(value))
    elif call is not None and call.use != "first":
        is_deep = optimiser.scope.blocks > _MAX_BLOCKS_AROUND_A_TAIL_CALL
        if is_deep or call.member == "error":
            optimiser.emit(ast.Return(value))
        else:
            calls.leave_by(optimiser, call)
    else:
        attempts.deliver(
            optimiser, expressions.reduced(optimiser, value).node, ast.Return
        )
