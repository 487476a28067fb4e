"""Loops that count from zero, or need no counter."""

from __future__ import annotations

import ast
from typing import TypeGuard

from intopy.emit import build
from intopy.emit.idioms.context import (
    Place,
    in_place_of,
    is_builtin,
    is_same,
    reads_of,
    replace_below,
)
from intopy.emit.walking import walk


def count_from_zero(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """For a counter from 1 that is only used as `i - 1`, or not at all."""
    loop = block[at]
    assert type(loop) is ast.For
    match loop.target, loop.iter:
        case (
            ast.Name() as counter,
            ast.Call(args=[ast.Constant(1), end]) as call,
        ) if is_builtin(place.facts, call, "range") and (count := _less_one(end)):
            argument = count
        case (
            ast.Tuple([ast.Name() as counter, _]),
            ast.Call(args=[argument, ast.Constant(1)]) as call,
        ) if is_builtin(place.facts, call, "enumerate"):
            pass
        case _:
            return None
    uses = [it for it in walk(loop.body) if _is_one_below(it, counter.id)]
    if len(uses) < len(reads_of(counter.id, *loop.body)):
        return None
    if type(loop.target) is ast.Tuple and any(
        type(it) is ast.Subscript
        and type(it.ctx) is ast.Load
        and is_same(it.value, argument)
        for it in walk(loop.body)
    ):
        # ruff would ask for the item, which the body may have replaced.
        return None
    replace_below(loop.body, {each: each.left for each in uses})
    call.args = [argument]
    if not uses and type(loop.target) is ast.Tuple:
        loop.target, loop.iter = loop.target.elts[1], argument
    return at


def _is_one_below(node: ast.AST, name: str) -> TypeGuard[ast.BinOp]:
    match node:
        case ast.BinOp(ast.Name(left), ast.Sub(), ast.Constant(int(1))):
            return left == name
    return False


def _less_one(end: ast.expr) -> ast.expr | None:
    match end:
        case ast.Constant(int(number)):
            return build.constant(number - 1)
        case ast.BinOp(count, ast.Add(), ast.Constant(int(1))):
            return count
    return None


def delegate(block: list[ast.stmt], at: int, place: Place) -> int | None:
    """`yield from`, in a generator to which nothing is sent."""
    match block[at], getattr(place.usage.scope, "returns", None):
        case ast.For(target, source, [ast.Expr(ast.Yield(ast.expr() as value))]), (
            ast.Subscript(ast.Name("Iterator"))
        ) if is_same(target, value):
            block[at] = in_place_of(block[at], ast.Expr(ast.YieldFrom(source)))
            return at
    return None


def discard_counter(block: list[ast.stmt], at: int, place: Place) -> int | None:
    match block[at]:
        case ast.For(ast.Name(name) as counter, source, body) if (
            name != "_"
            and is_builtin(place.facts, source, "range")
            and not reads_of(name, *body)
            and place.usage.may_discard
            and place.usage.is_expendable(counter)
        ):
            counter.id = "_"
    return None
