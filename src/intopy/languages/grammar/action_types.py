"""Inferring the type of a simple action, such as a constant or `int(x.string)`."""

import ast
from collections.abc import Collection, Mapping
from typing import Final

from intopy.languages.grammar import types
from intopy.languages.grammar.types import Type

_CONVERSIONS: Final = {
    "len": types.INT,
    **{name: types.named(name) for name in ("int", "float", "str", "bool")},
}
_NUMBERS: Final = (types.INT, types.FLOAT)


def action_type(
    tree: ast.expr,
    items: Mapping[str, Type | None],
    token: Type,
    defined: Collection[str],
) -> Type | None:
    """`items` has the named items' types, and `defined` the names in the headers."""

    def type_of(node: ast.expr) -> Type | None:
        match node:
            case ast.Constant(None):
                return types.NONE
            case ast.Constant(str() | bytes() | int() | float() as value):
                return types.named(type(value).__name__)
            case ast.UnaryOp(ast.Not()):
                return types.BOOL
            case ast.JoinedStr():
                return types.STR
            case ast.Name(name):
                return items.get(name)
            case ast.Attribute(owner, "string") if type_of(owner) == token:
                return types.STR
            case ast.Call(ast.Name(name)) if name not in items and name not in defined:
                return _CONVERSIONS.get(name)
            case ast.UnaryOp(ast.USub(), operand):
                return shared(_NUMBERS, operand)
            case ast.BinOp(left, ast.Add(), right):
                return shared((*_NUMBERS, types.STR), left, right)
            case ast.BinOp(left, ast.Sub() | ast.Mult(), right):
                return shared(_NUMBERS, left, right)
            case ast.Tuple(elements) if elements:
                known = [found for each in elements if (found := type_of(each))]
                if len(known) == len(elements):
                    return types.named("tuple", *known)
        return None

    def shared(allowed: Collection[Type], *operands: ast.expr) -> Type | None:
        found, *others = set(map(type_of, operands))
        return found if found in allowed and not others else None

    return type_of(tree)
