"""Visiting a Python tree, several times faster than `ast.walk`.

Operators and contexts, which have no position, are left out.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, Final, TypeAlias

Reader: TypeAlias = Callable[[Any], Sequence[ast.AST]]

LEAVES: Final = frozenset({ast.Name, ast.Constant})
_PLAIN_FIELDS: Final = frozenset(
    {"ctx", "op", "ops", "id", "attr", "name", "asname", "arg", "module", "level"}
    | {"kind", "type_comment", "type_ignores", "conversion", "is_async", "simple"}
    | {"rest", "kwd_attrs"}
)


# The fields of each kind of node that may hold others.
CHILD_FIELDS: Final = {
    kind: tuple(name for name in kind._fields if name not in _PLAIN_FIELDS)
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
} | dict.fromkeys((ast.Constant, ast.MatchSingleton, ast.Global, ast.Nonlocal), ())


def _in_fields(names: tuple[str, ...], node: ast.AST) -> list[ast.AST]:
    found: list[ast.AST] = []
    fields = node.__dict__
    for name in names:
        value = fields.get(name)
        if not value:
            continue
        if type(value) is list:
            found += filter(None, value)
        else:
            found.append(value)
    return found


# What gives the children of each kind of node, in order.
CHILDREN: Final[dict[type[ast.AST], Reader]] = {
    **{kind: partial(_in_fields, names) for kind, names in CHILD_FIELDS.items()},
    # The same, but quicker, for the common kinds.
    ast.Assign: lambda node: [*node.targets, node.value],
    ast.Attribute: lambda node: (node.value,),
    ast.BinOp: attrgetter("left", "right"),
    ast.BoolOp: attrgetter("values"),
    ast.Call: lambda node: [node.func, *node.args, *node.keywords],
    ast.Compare: lambda node: [node.left, *node.comparators],
    ast.Constant: lambda _: (),
    ast.ExceptHandler: lambda node: (
        [node.type, *node.body] if node.type else node.body
    ),
    ast.Expr: lambda node: (node.value,),
    ast.For: lambda node: [node.target, node.iter, *node.body, *node.orelse],
    ast.If: lambda node: [node.test, *node.body, *node.orelse],
    ast.IfExp: attrgetter("test", "body", "orelse"),
    ast.Name: lambda _: (),
    ast.NamedExpr: attrgetter("target", "value"),
    ast.Return: lambda node: (node.value,) if node.value else (),
    ast.Starred: lambda node: (node.value,),
    ast.Subscript: attrgetter("value", "slice"),
    ast.Try: lambda node: node.body + node.handlers + node.orelse + node.finalbody,
    ast.Tuple: attrgetter("elts"),
    ast.UnaryOp: lambda node: (node.operand,),
    ast.While: lambda node: [node.test, *node.body, *node.orelse],
    ast.alias: lambda _: (),
    ast.arg: lambda node: (node.annotation,) if node.annotation else (),
}


def walk(roots: Iterable[ast.AST]) -> list[ast.AST]:
    """The roots and all below them, level by level."""
    found = list(roots)
    # The list grows as it is read, which is quicker than popping.
    for node in found:
        if type(node) not in LEAVES:
            found += CHILDREN[type(node)](node)
    return found


def is_same_code(one: object, other: object) -> bool:
    """Whether they are spelled alike. A target may match an expression."""
    if type(one) is not type(other):
        return False
    if isinstance(one, ast.AST):
        return all(
            is_same_code(getattr(one, name, None), getattr(other, name, None))
            for name in one._fields
            if name != "ctx"
        )
    if type(one) is list and type(other) is list:
        return len(one) == len(other) and all(map(is_same_code, one, other))
    # 0.0 equals -0.0.
    return repr(one) == repr(other)
