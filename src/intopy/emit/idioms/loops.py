"""Loops that count from zero, or need no counter."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TypeGuard

from intopy.emit import build
from intopy.emit.build import offset
from intopy.emit.idioms.context import Place, is_builtin
from intopy.emit.idioms.trees import (
    declaration_before,
    in_place_of,
    mentions_of,
    names_in,
    replace_below,
    stored_in,
)
from intopy.emit.walking import is_same_code, walk


def count_from_zero(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """For a counter that is only used as `i - 1` or less, or else not at all."""
    loop = block[at]
    assert type(loop) is ast.For
    match loop.target, loop.iter:
        case (
            ast.Name() as counter,
            ast.Call(args=[start, end, *step]) as call,
        ) if is_builtin(place.facts, call, "range"):
            lowered = [offset(start, -1), offset(end, -1), *step]
        case (
            ast.Tuple([ast.Name() as counter, _]),
            ast.Call(args=[items, ast.Constant(1) as start]) as call,
        ) if is_builtin(place.facts, call, "enumerate") and not _indexes(loop, items):
            lowered = [items]
        case _:
            return None
    nodes = walk(loop.body)
    uses = [it for it in nodes if _is_below(it, counter.id)]
    is_hidden = any(type(it) is ast.arg and it.arg == counter.id for it in nodes)
    others = len(mentions_of(counter.id, *loop.body)) - len(uses)
    if counter.id != "_" and (is_hidden or others):
        return None
    is_from_one = is_same_code(start, ast.Constant(1))
    if not (is_from_one or any(is_same_code(it.right, ast.Constant(1)) for it in uses)):
        return None
    replace_below(loop.body, {it: offset(it, 1) for it in uses})
    call.args = lowered[1:] if is_from_one and len(lowered) == 2 else lowered
    if not uses and type(loop.target) is ast.Tuple:
        loop.target, loop.iter = loop.target.elts[1], lowered[0]
    return None


def _indexes(loop: ast.For, items: ast.expr) -> bool:
    """ruff would then ask for the loop's item, which the body may have replaced."""
    return any(
        type(it) is ast.Subscript
        and type(it.ctx) is ast.Load
        and is_same_code(it.value, items)
        for it in walk(loop.body)
    )


def _is_below(node: ast.AST, name: str) -> TypeGuard[ast.BinOp]:
    match node:
        case ast.BinOp(ast.Name(left), ast.Sub(), ast.Constant(int(amount))):
            return left == name and amount > 0
    return False


def iterate_directly(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`for item in items`, for a loop over the positions of what can't change."""
    loop = block[at]
    assert type(loop) is ast.For
    counter, body, items = loop.target, loop.body, _counted(loop.iter, place)
    if (
        type(counter) is not ast.Name
        or items is None
        or not _is_steady(items, body, place)
        or _has_closure(body)
        or counter.id in stored_in(*body)
        or not place.usage.is_expendable(counter)
    ):
        return None
    name = counter.id
    index = offset(build.name(name), -1)
    is_text = place.facts.kind_of(items) == "text"
    keys = [index, *[ast.Slice(index, build.name(name), None)] * is_text]
    uses = [
        each
        for each in walk(body)
        if type(each) is ast.Subscript and is_same_code(each.value, items)
        if any(is_same_code(each.slice, key) for key in keys)
    ]
    match body:
        case [ast.Assign([ast.Name() as target], value), _, *_] if value in uses:
            del body[0]
            place.usage.loop_stores[target.id] += 1
        case _ if uses and len(mentions_of(name, *uses)) == len(
            mentions_of(name, *body)
        ):
            target = build.target(place.fresh_name("character" if is_text else "item"))
            replace_below(body, {each: build.name(target.id) for each in uses})
        case _:
            return None
    loop.target, loop.iter = target, items
    if mentions_of(name, *body):
        loop.target = build.targets([counter, target])
        loop.iter = place.call("enumerate", items, ast.Constant(1))
    return at


def skip_copy(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`for item in [*args]`, where `args` is a tuple."""
    match block[at]:
        case ast.For(iter=ast.List([ast.Starred(ast.Name(name) as items)])) as loop:
            if name == place.usage.vararg:
                loop.iter = items
    return None


def _counted(source: ast.expr, place: Place) -> ast.Name | None:
    """The `items` of `range(1, len(items) + 1)`."""
    facts = place.facts
    match source:
        case ast.Call(args=[ast.Constant(1), end]) if is_builtin(
            facts, source, "range"
        ):
            size = offset(end, -1)
            if type(size) is ast.Call and is_builtin(facts, size, "len"):
                return size.args[0] if type(size.args[0]) is ast.Name else None
    return None


def _is_steady(items: ast.Name, body: list[ast.stmt], place: Place) -> bool:
    """Whether it has the same items all through a loop."""
    usage, kind = place.usage, place.facts.kind_of(items)
    if items.id in stored_in(*body):
        return False
    if kind == "text" or items.id == usage.vararg:
        return usage.is_private(items.id) or not place.has_effects(*body)
    return kind == "list" and not _may_store(place, *body)


def _has_closure(body: list[ast.stmt]) -> bool:
    return any(isinstance(it, (ast.FunctionDef, ast.Lambda)) for it in walk(body))


def _may_store(place: Place, *roots: ast.AST) -> bool:
    """Whether they may change what some list or dict holds."""
    return place.has_effects(*roots) or any(
        type(it) is ast.Subscript
        and type(it.ctx) is not ast.Load
        or type(it) is ast.For
        and place.facts.kind_of(it.iter) == "function"
        for it in walk(roots)
    )


def enumerate_items(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`enumerate`, for a variable that only counts a loop's iterations."""
    loop = block[at]
    assert type(loop) is ast.For
    # Another module may read the count that a top level leaves.
    body = [] if type(place.usage.scope) is ast.Module else loop.body
    for step, statement in enumerate(body):
        name = _stepped(statement)
        match name and declaration_before(block, at, name):
            case start, ast.Assign([counter]), ast.Constant(int(0)) if name:
                before, after = body[:step], body[step + 1 :]
            case _:
                continue
        is_last = block is place.usage.scope.body and not mentions_of(
            name, *block[at + 1 :]
        )
        if (
            place.usage.is_private(name)
            and name not in stored_in(loop.target, *before, *after)
            and name not in names_in(loop.iter)
            and (is_last or len(mentions_of(name, *body)) == place.usage.reads[name])
            and not any(type(each) is ast.Continue for each in walk(before))
            and bool(mentions_of(name, *before)) != bool(mentions_of(name, *after))
        ):
            first = [ast.Constant(1)] if mentions_of(name, *after) else []
            loop.target, loop.body = (
                build.targets([counter, loop.target]),
                before + after,
            )
            loop.iter = place.call("enumerate", loop.iter, *first)
            del block[start]
            return at
    return None


def _stepped(statement: ast.stmt) -> str | None:
    match statement:
        case ast.AugAssign(ast.Name(counter), ast.Add(), ast.Constant(int(1))):
            return counter
    return None


def take_values(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """A loop over a dict takes the values that it would look up, and no others."""
    match block[at]:
        case ast.For(ast.Name() as key, ast.Name() as table, body) as loop:
            value = None
        case ast.For(
            ast.Tuple([ast.Name() as key, ast.Name() as value]),
            ast.Call(ast.Attribute(table, "items"), []),
            body,
        ) as loop:
            pass
        case _:
            return None
    if place.facts.kind_of(table) != "dict" or place.has_effects(table):
        return None
    lookup, changed = build.subscript(table, key), stored_in(*body)
    # The body might assign a field, and so make it another dict.
    nodes = walk(body) if type(table) is ast.Name else []
    uses = [
        it for it in nodes if type(it) is ast.Subscript and is_same_code(it, lookup)
    ]
    may_change = place.usage.is_expendable(loop.target)
    if (
        uses
        and (value or may_change)
        and changed.isdisjoint(names_in(loop.target, table))
    ):
        is_stored = any(type(each.ctx) is not ast.Load for each in uses)
        if (
            is_stored
            or _has_closure(body)
            or _may_store(place, *_before_last(body, uses))
        ):
            if value is None and not is_stored:
                # A copy of the keys tells a linter that the body may change the values.
                loop.iter = ast.List([build.starred(table)], build.LOAD)
            return None
        value = value or build.target(place.fresh_name("value"))
        replace_below(body, {each: build.name(value.id) for each in uses})
    if value is None or not may_change:
        return None
    if not mentions_of(value.id, *body):
        loop.target, loop.iter = key, table
    elif not mentions_of(key.id, *body):
        loop.target, loop.iter = value, build.method_call(table, "values")
    else:
        loop.target = build.targets([key, value])
        loop.iter = build.method_call(table, "items")
    return None


def _before_last(body: list[ast.stmt], uses: Sequence[ast.AST]) -> list[ast.AST]:
    """The code that may run before one of these expressions, in one iteration."""
    last = max(at for at, it in enumerate(body) if not set(uses).isdisjoint(walk([it])))
    match body[last]:
        case ast.Expr(ast.Call(function, arguments, options)):
            return [*body[:last], function, *arguments, *options]
        case ast.Assign([ast.Subscript(table, key)], value):
            return [*body[:last], table, key, value]
    return [*body[: last + 1]]


def drop_declarations(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """Those of a loop over `findall`, where mypy won't mind not knowing the types."""
    match block[at], block[max(at - 1, 0)]:
        case (
            ast.For(target, ast.Call(ast.Attribute(attr="findall"))),
            ast.AnnAssign(ast.Name(name), _, None),
        ) if name in names_in(target) and (
            place.usage.stores[name] == place.usage.loop_stores[name] + 1
        ):
            nodes = walk(place.usage.scope.body)
        case _:
            return None
    for node in nodes:
        match node:
            case (
                ast.Return(value)
                | ast.NamedExpr(_, value)
                | ast.Assign([ast.Name() | ast.Attribute() | ast.Tuple()], value)
            ) if value and _takes_type_of(value, name):
                return None
    del block[at - 1]
    return at - 1


def _takes_type_of(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Name():
            return node.id == name
        case ast.Call(ast.Name(function)) if function in ("max", "min"):
            return name in names_in(node)
        case ast.Call(part) | ast.Attribute(part) | ast.Subscript(part):
            return _takes_type_of(part, name)
        case ast.JoinedStr() | ast.Compare():
            return False
    return any(_takes_type_of(each, name) for each in ast.iter_child_nodes(node))


def delegate(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`yield from`, in a generator to which nothing is sent."""
    match block[at], getattr(place.usage.scope, "returns", None):
        case ast.For(target, source, [ast.Expr(ast.Yield(ast.expr() as value))]), (
            ast.Subscript(ast.Name("Iterator"))
        ) if is_same_code(target, value):
            block[at] = in_place_of(block[at], ast.Expr(ast.YieldFrom(source)))
            return at
    return None


def discard_counter(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at]:
        case ast.For(ast.Name(name) as counter, source, body) if (
            name != "_"
            and is_builtin(place.facts, source, "range")
            and not mentions_of(name, *body)
            and place.usage.may_discard
            and place.usage.is_expendable(counter)
        ):
            counter.id = "_"
    return None
