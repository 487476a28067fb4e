"""What sets a generator's definition apart from another function's."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Spelling
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import without_comments


def finish(emitter: Spelling, function: ir.Function, body: list[ast.stmt]) -> None:
    """Changes the body that has been emitted for any function."""
    types = emitter.types
    if types.control.channel_of(types.signature_of(function)):
        if _only_delegates(emitter, function, body):
            assert type(body[0]) is ast.Return and type(body[0].value) is ast.YieldFrom
            body[0].value = body[0].value.value
        elif not _yields(body):
            # It overrides or stands in for one that yields.
            body.insert(0, ast.Expr(ast.YieldFrom(build.tuple_of(()))))
    elif _only_wraps(emitter, function):
        inner = next(each for each in body if type(each) is ast.FunctionDef)
        body[body.index(inner) :] = inner.body


def _yields(body: list[ast.stmt]) -> bool:
    pending: list[ast.AST] = [*body]
    for node in pending:
        if isinstance(node, (ast.Yield, ast.YieldFrom)):
            return True
        if not isinstance(node, (ast.FunctionDef, ast.Lambda)):
            pending += ast.iter_child_nodes(node)
    return False


def _only_delegates(
    emitter: Spelling, function: ir.Function, body: list[ast.stmt]
) -> bool:
    """Whether it may just return another generator, which its callers start at once."""
    types = emitter.types
    own = types.signature_of(function)
    if any(it.body and it.body.find() is own for it in types.control.handles.values()):
        return False
    match body:
        case [ast.Return(ast.YieldFrom(call))]:
            return not _yields([ast.Expr(call)])
    return False


def _only_wraps(emitter: Spelling, function: ir.Function) -> bool:
    """Whether it is just `return coroutine.wrap(function() ... end)`."""
    types = emitter.types
    match without_comments(function.body):
        case [ir.Define(function=inner), ir.Return(value=ir.Call() as call)]:
            handle = types.control.handles.get(call)
        case _:
            return False
    names = {each.name for each in function.scope.variables}
    return (
        handle is not None
        and handle.is_used_once
        and handle.source is None
        and not (handle.is_stepped or inner.captured or emitter.scope.is_initialiser)
        and type(call.arguments[0]) is ir.Closure
        and types.signature_of(function).returns.length == 1
        and types.signature_of(function).returns.at(0) == types[call]
        and names.isdisjoint(each.name for each in inner.scope.variables)
        and not any(each.is_assigned for each in function.scope.variables)
    )
