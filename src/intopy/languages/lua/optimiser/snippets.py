"""Small pieces of Python that recur, each built once for the variable that it is on.

They are on no source line, so one node can stand in many places. None may be changed.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache
from typing import Final, TypeVar

from intopy.emit import build
from intopy.emit.positions import placeless

Node = TypeVar("Node", bound=ast.AST)

NONE: Final = placeless(ast.Constant(None))
ZERO: Final = placeless(ast.Constant(0))
# For other variables, building a piece costs less than keeping it.
_COMMON: Final = frozenset({"self", *(f"t{number}" for number in range(1, 9))})
_IS: Final = ast.Is()
_IS_NOT: Final = ast.IsNot()


def _recurring(make: Callable[..., Node]) -> Callable[..., Node]:
    @lru_cache(maxsize=4096)
    def on_variable(name: str, *details: object) -> Node:
        return placeless(make(build.name(name), *details))

    def on_any(node: ast.expr, *details: object) -> Node:
        if type(node) is ast.Name and node.id in _COMMON:
            return on_variable(node.id, *details)
        return make(node, *details)

    return on_any


@_recurring
def slot(table: ast.expr, name: str) -> ast.expr:
    return build.attribute(table, name)


@_recurring
def is_nil(node: ast.expr) -> ast.expr:
    return build.compare(node, _IS, NONE)


@_recurring
def is_not_nil(node: ast.expr) -> ast.expr:
    return build.compare(node, _IS_NOT, NONE)


@_recurring
def lacks(table: ast.expr, name: str) -> ast.expr:
    return is_nil(build.attribute(table, name))


@_recurring
def is_global(node: ast.expr, name: str, holds: bool) -> ast.expr:
    return build.compare(node, _IS if holds else _IS_NOT, build.name(name))


@_recurring
def is_positive(node: ast.expr) -> ast.expr:
    return build.compare(node, ast.Gt(), ZERO)


@_recurring
def is_usually(node: ast.expr, kind: str) -> ast.expr:
    """A test of a class that is quickest where the class seldom varies."""
    return is_global(build.attribute(node, "__class__"), kind, True)


@_recurring
def has_class(node: ast.expr, type_of: str, kind: str, holds: bool) -> ast.expr:
    return is_global(build.call(build.name(type_of), node), kind, holds)


@_recurring
def head(values: ast.expr) -> ast.expr:
    return ast.IfExp(values, build.subscript(values, ZERO), NONE)


@_recurring
def keep_first(results: ast.Name, type_of: str) -> ast.stmt:
    is_several = has_class(results, type_of, "tuple", True)
    return ast.If(is_several, [build.assign(results.id, head(results))], [])


@_recurring
def set_slot(table: ast.expr, name: str, value: str | int | None) -> ast.stmt:
    """A string is a variable's name."""
    held = build.name(value) if isinstance(value, str) else ast.Constant(value)
    return ast.Assign([ast.Attribute(table, name, build.STORE)], held)


_TARGETS: Final = {name: placeless(build.target(name)) for name in _COMMON}


def target(name: str) -> ast.Name:
    return _TARGETS.get(name) or build.target(name)


def assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([_TARGETS.get(name) or build.target(name)], value)
