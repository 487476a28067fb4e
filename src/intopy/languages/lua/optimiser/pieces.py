"""Small pieces of Python that the optimiser builds everywhere: mostly tests."""

from __future__ import annotations

import ast
from typing import Final, TypeVar

from intopy.emit import build

Node = TypeVar("Node", bound=ast.AST)

_IS: Final = ast.Is()
_IS_NOT: Final = ast.IsNot()


def at(site: ast.AST, node: Node) -> Node:
    """Gives a node the site of another, if that has one."""
    source = site.__dict__
    if "col_offset" in source:
        own = node.__dict__
        own["lineno"] = source["lineno"]
        own["col_offset"] = source["col_offset"]
    return node


def is_atom(node: ast.expr) -> bool:
    kind = type(node)
    return (
        kind is ast.Name
        or kind is ast.Constant
        or (type(node) is ast.UnaryOp and type(node.operand) is ast.Constant)
    )


def is_named(node: ast.expr, name: str) -> bool:
    return type(node) is ast.Name and node.id == name


def stored(node: ast.Attribute | ast.Subscript) -> ast.expr:
    node.ctx = build.STORE
    return node


def is_same(node: ast.expr, other: ast.expr, holds: bool = True) -> ast.expr:
    return ast.Compare(node, [_IS if holds else _IS_NOT], [other])


def is_usually(node: ast.expr, name: str) -> ast.expr:
    """A test of a class that is quickest where the class seldom varies."""
    return is_same(ast.Attribute(node, "__class__", build.LOAD), build.name(name))


def is_nil(node: ast.expr) -> ast.expr:
    return ast.Compare(node, [_IS], [ast.Constant(None)])


def is_not_nil(node: ast.expr) -> ast.expr:
    return ast.Compare(node, [_IS_NOT], [ast.Constant(None)])


def is_positive(node: ast.expr) -> ast.expr:
    return build.compare(node, ast.Gt(), ast.Constant(0))


def any_of(*tests: ast.expr) -> ast.expr:
    return build.boolean_chain(build.OR, *tests) if len(tests) > 1 else tests[0]


def opposite(test: ast.expr) -> ast.expr:
    """Unlike `build.negation`, it leaves the test as it is for other uses."""
    if type(test) is ast.Compare:
        test = at(test, ast.Compare(test.left, test.ops, test.comparators))
    return build.negation(test)


def all_of(tests: list[ast.expr]) -> ast.expr:
    if len(tests) > 1:
        return build.boolean_chain(build.AND, *tests)
    return tests[0] if tests else ast.Constant(True)


def _any_fails(tests: list[ast.expr]) -> bool:
    return any(type(test) is ast.Constant and not test.value for test in tests)


def when(tests: list[ast.expr], fast: ast.expr, slow: ast.expr) -> ast.expr:
    if _any_fails(tests):
        return slow
    return ast.IfExp(all_of(tests), fast, slow) if tests else fast


def usually(tests: list[ast.expr], fast: ast.expr, slow: ast.expr) -> ast.expr:
    """As `when`, for a short `slow`. The arm that comes last needs no jump after it."""
    if not tests or _any_fails(tests):
        return when(tests, fast, slow)
    return ast.IfExp(ast.UnaryOp(build.NOT, all_of(tests)), slow, fast)


def joined(items: list[ast.expr]) -> ast.expr:
    """A tuple. CPython makes a list on the way to `(a, *rest)`, and none for a sum."""
    match items:
        case [*firsts, ast.Starred(ast.Name() as rest)]:
            return (
                ast.BinOp(build.tuple_of(firsts), ast.Add(), rest) if firsts else rest
            )
    return build.tuple_of(items)


def beside_a_float(node: ast.expr) -> ast.expr:
    """CPython is quickest with two floats, so a small constant becomes one."""
    if type(node) is ast.Constant and type(node.value) is int and node.value < 2**53:
        return ast.Constant(float(node.value))
    return node
