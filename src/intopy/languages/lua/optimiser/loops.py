"""Loops."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.languages.lua.optimiser import bulk, expressions, statements
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    at,
    is_nil,
    joined,
    when,
)
from intopy.languages.lua.types.lattice import INTEGER, TABLE

_SHORT_LOOP: Final = 8


def _repeated(
    optimiser: Optimiser, expand: Callable[[], list[ast.stmt]]
) -> list[ast.stmt]:
    scope = optimiser.scope
    was_hot = scope.is_hot
    scope.views = {name: view for name, view in scope.views.items() if not view[1]}
    scope.is_hot = True
    scope.blocks += 1
    body = expand()
    scope.blocks -= 1
    scope.is_hot = was_hot
    if not was_hot:
        scope.views = {}
    return body


def while_loop(optimiser: Optimiser, loop: ast.While) -> None:
    """CPython 3.11 specialises a running function only after plain jumps back."""
    body = loop.body
    if not (type(loop.test) is ast.Constant and loop.test.value is True):
        body = [at(loop, ast.If(build.negation(loop.test), [ast.Break()], [])), *body]
    body = _repeated(optimiser, lambda: statements.block(optimiser, body))
    optimiser.emit(build.loop_forever(body))


def for_loop(optimiser: Optimiser, loop: ast.For) -> None:
    at_once = bulk.shortcut(optimiser, loop)
    if at_once is None:
        return _turn_by_turn(optimiser, loop)
    optimiser.depth += 1
    turns, _ = optimiser.branch(partial(_turn_by_turn, optimiser, loop))
    optimiser.depth -= 1
    return optimiser.emit(ast.If(build.negation(at_once), turns, []))


def _turn_by_turn(optimiser: Optimiser, loop: ast.For) -> None:
    source = loop.iter
    helper = optimiser.helper_name(source)
    if optimiser.is_too_deep:
        pass
    elif type(source) is ast.Call and (
        helper == "each_item"
        or (helper == "entries" and source in optimiser.hints.item_loops)
    ):
        return _over_items(optimiser, loop, source)
    elif type(source) is ast.Call and source in optimiser.hints.stepped_loops:
        return _stepped(optimiser, loop, source)
    if optimiser.expands and (short := _short_range(optimiser, source)):
        loop.iter = short
    elif helper == "numeric_range" and type(source) is ast.Call and optimiser.expands:
        loop.iter = _range(optimiser, source)
    else:
        loop.iter = statements.hot(optimiser, source)
    if helper == "numeric_range" and type(loop.target) is ast.Name:
        optimiser.scope.numbers.add(loop.target.id)
    statements.forget(optimiser, loop.target)
    loop.body = _repeated(optimiser, lambda: statements.block(optimiser, loop.body))
    return optimiser.emit(loop)


def _stepped(optimiser: Optimiser, loop: ast.For, source: ast.Call) -> None:
    """Calls the iterator from the loop's own frame, with no generator between."""
    parts = [optimiser.names.fresh(hint) for hint in ("step", "subject", "control")]
    start = build.call(
        optimiser.inline("iterator_triple"),
        expressions.expand(optimiser, source.args[-1]),
    )
    optimiser.emit(build.assign(build.targets([*map(build.target, parts)]), start))
    call = at(source, build.call(*map(build.name, parts)))
    names = loop.target.elts if type(loop.target) is ast.Tuple else [loop.target]
    helper, counts = ("first", []) if len(names) == 1 else ("take", source.args[:1])
    optimiser.hints.unshared.update((call.func, *call.args))
    turn = build.assign(
        loop.target, build.call(optimiser.runtime(helper), *counts, call)
    )
    assert type(names[0]) is ast.Name
    key = build.name(names[0].id)
    leave = ast.If(build.compare(key, ast.Is(), ast.Constant(None)), [ast.Break()], [])
    body = [at(loop, turn), leave, build.assign(parts[2], key), *loop.body]
    body = _repeated(optimiser, lambda: statements.block(optimiser, body))
    optimiser.emit(build.loop_forever(body))
    optimiser.emit(ast.Assign([*map(build.target, parts)], ast.Constant(None)))


def limit_from_one(optimiser: Optimiser, source: ast.expr) -> ast.expr | None:
    """That of `for i = 1, limit`, which it makes an atom in the loop's range too."""
    match source:
        case ast.Call(ast.Name("range"), [ast.Constant(1), ast.Constant(int(stop))]):
            return build.constant(stop - 1)
        case ast.Call(
            ast.Name("range"),
            [ast.Constant(1), ast.BinOp(limit, ast.Add(), ast.Constant(1)) as stop_at],
        ):
            stop_at.left = expressions.atoms(optimiser, [limit])[0].node
            return stop_at.left
        case ast.Call(args=[ast.Constant(int(1)), limit]) if (
            optimiser.helper_name(source) == "numeric_range"
        ):
            source.args[1] = expressions.atoms(optimiser, [limit])[0].node
            return source.args[1]
    return None


def _short_range(optimiser: Optimiser, source: ast.expr) -> ast.expr | None:
    """Making a `range` takes longer than a few turns of most loops."""
    match source:
        case ast.Call(
            ast.Name("range"), [ast.Constant(int(first)), ast.Constant(int(stop))]
        ):
            turns = map(build.constant, range(first, stop))
            return build.tuple_of(turns) if stop - first <= _SHORT_LOOP else None
    limit = limit_from_one(optimiser, source)
    if limit is None:
        return None
    return any_of(build.call(optimiser.inline("short_count"), limit), source)


def _range(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    first, limit, *step = terms = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, "numeric_range", *terms)
    is_rising = not step or step[0].type.low > 0
    if step and not (
        step[0].type.kinds == INTEGER and (is_rising or step[0].type.high < 0)
    ):
        return slow
    stop = ast.BinOp(limit.node, ast.Add() if is_rising else ast.Sub(), ast.Constant(1))
    fast = build.call(
        build.name("range"), first.node, stop, *(term.node for term in step)
    )
    return when(optimiser.guards(INTEGER, first, limit), fast, slow)


def _over_items(optimiser: Optimiser, loop: ast.For, source: ast.Call) -> None:
    """`ipairs`, or something that `stepper` dresses as a table with no direct access.

    while True:
        position += 1
        if position > items.size_ or (item := items.array_[position]) is None:
            if (turn := next_iteration(items, position)) is None: break
            key, item = turn
        else:
            key = position
    """
    *parts, last = source.args
    reads_key = source not in optimiser.hints.keyless_loops
    is_new = optimiser.helper_name(last) == "new_table"
    if is_new and not reads_key and type(last) is ast.Call and not last.keywords:
        return _over_values(optimiser, loop, source, last.args)
    if type(last) is ast.Starred:
        # A list of results, which is a table only if it is that one value.
        last = last.value
        if optimiser.helper_name(last) == "spread" and type(last) is ast.Call:
            last = last.args[0]
    *function, table = expressions.atoms(optimiser, [*parts, last])
    ipairs = optimiser.member("ipairs")
    tests: list[ast.expr] = [build.compare(f.node, ast.Is(), ipairs) for f in function]
    iterator = function[0].node if function else ipairs
    other = at(
        source, build.call(optimiser.inline("GenericIterator"), iterator, table.node)
    )
    items = build.name(optimiser.names.fresh("items"))
    position = build.name(optimiser.names.fresh("position"))
    tests += optimiser.guards(TABLE, table)
    optimiser.emit(build.assign(items.id, when(tests, table.node, other)))
    optimiser.emit(build.assign(position.id, ast.Constant(0)))
    assert type(loop.target) is ast.Tuple
    key, item = loop.target.elts
    assert type(item) is ast.Name
    array = build.attribute(items, "array_")
    found = ast.NamedExpr(item, build.subscript(array, position))
    is_absent = any_of(
        build.compare(position, ast.Gt(), build.attribute(items, "size_")),
        is_nil(found),
    )
    first, turn = optimiser.share(
        Term(build.call(optimiser.inline("next_iteration"), items, position))
    )
    # The hash never holds the key that follows the array.
    is_past = build.compare(position, ast.Eq(), build.call(build.name("len"), array))
    is_plain = is_nil(build.attribute(items, "meta_"))
    is_over = any_of(all_of([is_plain, is_past]), is_nil(first))
    checked = [ast.If(is_over, [ast.Break()], []), build.assign(loop.target, turn)]
    assert type(key) is ast.Name
    step: list[ast.stmt] = [
        ast.AugAssign(build.target(position.id), ast.Add(), ast.Constant(1)),
        ast.If(is_absent, checked, [build.assign(key, position)] if reads_key else []),
    ]
    optimiser.scope.numbers.add(key.id)
    statements.forget(optimiser, loop.target)
    body = _repeated(optimiser, lambda: statements.block(optimiser, loop.body))
    optimiser.emit(build.loop_forever(step + body))
    return optimiser.emit(build.assign(items.id, ast.Constant(None)))


def _over_values(
    optimiser: Optimiser, loop: ast.For, source: ast.Call, values: list[ast.expr]
) -> None:
    """`for _, item in ipairs({...})` needs no table."""
    function = source.args[0] if source.args[1:] else optimiser.member("ipairs")
    terms = expressions.terms(optimiser, [function, joined(values)])
    parts = [term.node for term in terms]
    assert type(loop.target) is ast.Tuple
    statements.forget(optimiser, loop.target)
    loop.target = loop.target.elts[1]
    loop.iter = at(source, build.call(optimiser.runtime("each_argument"), *parts))
    loop.body = _repeated(optimiser, lambda: statements.block(optimiser, loop.body))
    optimiser.emit(loop)
