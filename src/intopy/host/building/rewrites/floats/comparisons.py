"""An integer is compared with a float exactly. mypyc would first round it to one."""

from __future__ import annotations

import ast
from itertools import pairwise
from typing import Final

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import add_to_top, any_type, call, cast

_EXACT: Final = 2**53
_ORDERS: Final = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
# Each gives a float that compares with zero as its first argument does with its second.
_DIFFERENCES: Final = f"""
def _intopy_int_minus_float(left: int, right: float) -> float:
    if -{_EXACT} <= left <= {_EXACT} or right != right:
        return (float(left) if right == right else 0.0) - right
    exact: _intopy_Any = left
    return -1.0 if exact < right else 1.0 if exact > right else 0.0

def _intopy_float_minus_int(left: float, right: int) -> float:
    return -_intopy_int_minus_float(right, left)
"""


def compare_exactly(package: Package) -> None:
    for module in package.compiled:
        changes: dict[ast.AST, ast.expr] = {}
        for node in walk([module.tree]):
            if isinstance(node, ast.Compare):
                changes |= _changes(module, package.types, node)
        replace_below([module.tree], changes)


def _changes(
    module: Module, types: Types, node: ast.Compare
) -> dict[ast.AST, ast.expr]:
    sides = [node.left, *node.comparators]
    integers = [
        one
        for pair in pairwise(sides)
        for one, other in (pair, pair[::-1])
        if _may_be_large(types, one) and types.has_class(other, "builtins.float")
    ]
    if integers and len(sides) == 2 and isinstance(node.ops[0], _ORDERS):
        any_type(module)
        add_to_top(module, _DIFFERENCES)
        order = "int_minus_float" if node.left in integers else "float_minus_int"
        node.left, node.comparators = call(f"_intopy_{order}", *sides), [
            ast.Constant(0.0)
        ]
        return {}
    return {integer: cast(module, integer) for integer in integers}


def _may_be_large(types: Types, number: ast.expr) -> bool:
    match number:
        case ast.Constant(int(value)) | ast.UnaryOp(_, ast.Constant(int(value))):
            return value > _EXACT
        case ast.Call(function) if types.full_name(function) == "builtins.len":
            return False
    return types.has_class(number, "builtins.int")
