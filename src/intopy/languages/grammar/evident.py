"""The types of actions that show them plainly."""

import ast
from collections.abc import Collection, Mapping
from typing import Final

_CONVERSIONS: Final = {
    "len": "int",
    **{name: name for name in ("int", "float", "str", "bool")},
}


def evident_type(
    tree: ast.expr,
    items: Mapping[str, str | None],
    token: str,
    defined: Collection[str],
) -> str | None:
    """`items` has the named items' types, and `defined` the names in the headers."""

    def type_of(node: ast.expr) -> str | None:
        match node:
            case ast.Constant(None):
                return "None"
            case ast.Constant(str() | bytes() | int() | float() as value):
                return type(value).__name__
            case ast.UnaryOp(ast.Not()):
                return "bool"
            case ast.JoinedStr():
                return "str"
            case ast.Name(name):
                return items.get(name)
            case ast.Attribute(owner, "string") if type_of(owner) == token:
                return "str"
            case ast.Call(ast.Name(name)) if name not in items and name not in defined:
                return _CONVERSIONS.get(name)
            case ast.UnaryOp(ast.USub(), operand):
                return shared(("int", "float"), operand)
            case ast.BinOp(left, ast.Add(), right):
                return shared(("int", "float", "str"), left, right)
            case ast.BinOp(left, ast.Sub() | ast.Mult(), right):
                return shared(("int", "float"), left, right)
            case ast.Tuple(elements) if elements:
                types = [found for each in elements if (found := type_of(each))]
                is_known = len(types) == len(elements)
                return f"tuple[{', '.join(types)}]" if is_known else None
        return None

    def shared(allowed: Collection[str], *operands: ast.expr) -> str | None:
        found, *others = set(map(type_of, operands))
        return found if found in allowed and not others else None

    return type_of(tree)
