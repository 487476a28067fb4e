"""Branches, `while` loops, returns, and calls whose results are dropped."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.plain import loops
from intopy.languages.lua.emitters.typed.context import Spelling
from intopy.languages.lua.emitters.typed.conversions import needs_no_conversion
from intopy.languages.lua.emitters.typed.library import STATEMENT_FORMS
from intopy.languages.lua.emitters.typed.values import calls, lists
from intopy.languages.lua.inferred.types import DYNAMIC, values_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import falls_through


def branches(emitter: Spelling, node: ir.If) -> None:
    """An `else` is needless after branches that all leave."""
    chain = emitter.out.statements
    is_flat = not any(falls_through(branch.body) for branch in node.branches)
    for branch in node.branches:
        emitter.line = branch.line
        code = ast.If(emitter.condition(branch.test), [], [])
        code.body = build.suite(emitter.block(branch.body))
        chain.append(emitter.sites.mark(code, branch.line))
        chain = chain if is_flat else code.orelse
    if body := emitter.block(node.otherwise):
        chain += body if is_flat else build.suite(body)


def while_loop(emitter: Spelling, node: ir.While) -> None:
    test = emitter.condition(node.test)
    loop, body = loops.body_of(emitter, node.label, node.body)
    loops.emit_loop(emitter, loop, ast.While(test, build.suite(body), []), node.cleanup)


def evaluate(emitter: Spelling, node: ir.Evaluate) -> None:
    drop(emitter, node.value)


def drop(emitter: Spelling, node: ir.Expression) -> None:
    typed = calls.library_call(emitter, node) if type(node) is ir.Call else None
    if typed and (form := STATEMENT_FORMS.get(typed.name)) and form(typed):
        return
    packed = emitter.packed(node, False)
    statement = ast.Expr(packed.code)
    emitter.emit(statement)
    if packed.form == "one" and packed.values.items[0].is_never:
        emitter.exits.add(statement)


def give_back(emitter: Spelling, node: ir.Return) -> None:
    types, value = emitter.types, node.value
    if node in types.unreachable:
        return
    results = types.signature_of(emitter.frame.function).returns
    given = values_of() if value is None else types.lists.get(value)
    nodes = lists.parts_of(value, given is not None)
    is_dropped = (
        emitter.scope.is_initialiser or emitter.frame.function is emitter.chunk.main
    )
    if (
        is_dropped
        or type(value) is ir.Call
        and given
        and (given.is_never or given.length == 0)
    ):
        for each in nodes:
            each = each.source if type(each) is ir.Spread else each
            if not each.is_stable:
                drop(emitter, each)
        if given and given.is_never:
            return
        nodes = []
    if is_dropped or results.length == 0 or results.is_never:
        return emitter.emit(ast.Return(None))
    if results.rest is not None and not results.rest.is_dynamic:
        match codes := lists.fitted(emitter, nodes, [], results.rest):
            case [ast.Starred(whole)] if type(value) is ir.Varargs:
                return emitter.emit(ast.Return(whole))
        return emitter.emit(ast.Return(build.tuple_of(codes)))
    if len(nodes) == 1 and type(nodes[0]) is ir.Spread:
        return emitter.emit(ast.Return(_forwarded(emitter, nodes[0].source)))
    if results.rest is not None:
        codes = lists.fitted(emitter, nodes, [], DYNAMIC)
    else:
        codes = lists.fitted(emitter, nodes, results.items, None, len(results.items))
    is_bare = len(codes) == 1 and type(codes[0]) is not ast.Starred
    return emitter.emit(ast.Return(codes[0] if is_bare else build.tuple_of(codes)))


def _forwarded(emitter: Spelling, source: ir.Expression) -> ast.expr:
    """All of a call's results, as those of the present function."""
    results = emitter.types.signature_of(emitter.frame.function).returns
    packed, wanted = emitter.packed(source), results.items
    if results.rest is not None:
        return lists.as_results(emitter, packed)
    given = packed.values.items
    if packed.form == "tuple" and len(given) == len(wanted):
        pairs = zip(given, wanted, strict=True)
        if all(needs_no_conversion(emitter, *pair) for pair in pairs):
            return packed.code
    codes = [*map(emitter.convert, lists.apart(emitter, packed, len(wanted)), wanted)]
    return codes[0] if len(codes) == 1 else build.tuple_of(codes)


def finish(emitter: Spelling, node: ir.Finish) -> None:
    """Nothing takes the results of a script."""
    for each in node.values:
        if not each.is_stable:
            drop(emitter, each.source if type(each) is ir.Spread else each)


def nothing(emitter: Spelling, node: ir.Statement) -> None:
    pass
