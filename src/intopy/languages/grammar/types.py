"""The types of a parser's results, as values that can be compared and combined."""

from __future__ import annotations

import ast
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from intopy.emit import build


@dataclass(frozen=True, slots=True)
class Member:
    """One side of a `|`. Two are equal if their trees are."""

    dump: str
    tree: ast.expr = field(compare=False)


# A union, in the order in which its members were found.
Type: TypeAlias = tuple[Member, ...]


def from_tree(tree: ast.expr) -> Type:
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.BitOr):
        return union(from_tree(tree.left), from_tree(tree.right))
    return (Member(ast.dump(tree), tree),)


def to_tree(members: Type) -> ast.expr:
    """A new annotation, which shares no node with another."""
    return build.union([deepcopy(member.tree) for member in members])


def named(name: str, *arguments: Type) -> Type:
    """`name`, or `name[arguments]`."""
    tree: ast.expr = build.name(name)
    if arguments:
        first, *others = map(to_tree, arguments)
        index = build.tuple_of([first, *others]) if others else first
        tree = build.subscript(tree, index)
    return from_tree(tree)


def union(*types: Type) -> Type:
    return tuple(dict.fromkeys(member for each in types for member in each))


def optional(members: Type) -> Type:
    return union(members, NONE)


# The type of what never gives a result.
NEVER: Final[Type] = ()
NONE: Final = from_tree(ast.Constant(None))
BOOL: Final = named("bool")
INT: Final = named("int")
FLOAT: Final = named("float")
STR: Final = named("str")
OBJECT: Final = named("object")
