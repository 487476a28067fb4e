"""Short ways to build Python's syntax trees, for `wrapper_code`.

A string stands for a variable, or with dots for its attribute.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Operand: TypeAlias = ast.expr | str


def load(operand: Operand) -> ast.expr:
    if not isinstance(operand, str):
        return operand
    owner, dot, name = operand.rpartition(".")
    if dot:
        return ast.Attribute(load(owner), name, ast.Load())
    return ast.Name(name, ast.Load())


def assign(target: str, value: Operand) -> ast.stmt:
    owner, dot, name = target.rpartition(".")
    if dot:
        return ast.Assign([ast.Attribute(load(owner), name, ast.Store())], load(value))
    return ast.Assign([ast.Name(name, ast.Store())], load(value))


def call(function: Operand, *arguments: Operand) -> ast.expr:
    return ast.Call(load(function), [*map(load, arguments)], [])


def starred(values: Operand) -> ast.expr:
    return ast.Starred(load(values), ast.Load())


def tuple_of(items: Iterable[Operand]) -> ast.expr:
    return ast.Tuple([*map(load, items)], ast.Load())


def compare(left: Operand, operator: type[ast.cmpop], right: Operand) -> ast.expr:
    return ast.Compare(load(left), [operator()], [load(right)])


def negation(test: Operand) -> ast.expr:
    return ast.UnaryOp(ast.Not(), load(test))


def all_of(*tests: Operand) -> ast.expr:
    if len(tests) > 1:
        return ast.BoolOp(ast.And(), [*map(load, tests)])
    return load(tests[0]) if tests else ast.Constant(True)


def any_of(first: ast.expr, *others: ast.expr) -> ast.expr:
    return ast.BoolOp(ast.Or(), [first, *others]) if others else first


def when(
    test: Operand, *body: ast.stmt, otherwise: Iterable[ast.stmt] = ()
) -> ast.stmt:
    return ast.If(load(test), [*body], [*otherwise])


def define(
    name: str, parameters: Sequence[str], rest: str | None, *body: ast.stmt
) -> ast.stmt:
    """`def name(parameters, /, *rest): body`"""
    signature = ast.arguments(
        posonlyargs=[*map(ast.arg, parameters)],
        args=[],
        vararg=ast.arg(rest) if rest else None,
        kwonlyargs=[],
        kw_defaults=[],
        defaults=[],
    )
    return ast.FunctionDef(name, signature, [*body], decorator_list=[])
