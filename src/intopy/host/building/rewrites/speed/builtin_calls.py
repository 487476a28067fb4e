"""Uses of `range`, `enumerate`, `min` and `max` that mypyc would leave to Python."""

from __future__ import annotations

import ast
from functools import reduce
from typing import Final

from intopy.emit.walking import walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    Function,
    add_to_top,
    call,
    own_nodes,
    statements,
)

_LENGTH: Final = """
def _intopy_range_length(start: int, stop: int, step: int) -> int:
    if step == 0:
        raise ValueError("range() arg 3 must not be zero")
    return -((start - stop) // step)
"""


def simplify_builtin_calls(package: Package) -> None:
    types = package.types
    for module in package.compiled:
        for function in walk([module.tree]):
            if not isinstance(function, Function):
                continue
            for number, node in enumerate(own_nodes(function)):
                if isinstance(node, ast.Call):
                    _pair_arguments(node, types)
                elif isinstance(node, ast.For) and isinstance(node.iter, ast.Call):
                    _count_from_zero(node, node.iter, types)
                    _step_by_one(module, node, node.iter, types, f"_intopy_{number}")


def _is_call(node: ast.Call, types: Types, *names: str) -> bool:
    is_plain = not any(isinstance(it, ast.Starred) for it in node.args)
    full_names = [f"builtins.{name}" for name in names]
    return is_plain and not node.keywords and types.full_name(node.func) in full_names


def _are_integers(nodes: list[ast.expr], types: Types) -> bool:
    return all(types.has_class(node, "builtins.int") for node in nodes)


def _pair_arguments(node: ast.Call, types: Types) -> None:
    """`min(a, b, c)` is `min(min(a, b), c)`."""
    if len(node.args) < 3 or not _is_call(node, types, "min", "max"):
        return
    if _are_integers(node.args, types):
        name = ast.unparse(node.func)
        node.args[:-1] = [reduce(lambda a, b: call(name, a, b), node.args[:-1])]


def _count_from_zero(loop: ast.For, items: ast.Call, types: Types) -> None:
    """`enumerate(items, 1)` adds its start in the loop."""
    match loop.target, items.args:
        case ast.Tuple([ast.Name(count), ast.Name(item)]), [_, ast.Constant(start)]:
            is_plain = count != item and type(start) is int
            if is_plain and _is_call(items, types, "enumerate"):
                del items.args[1]
                loop.body[:0] = statements(f"{count} += {start!r}")


def _step_by_one(
    module: Module, loop: ast.For, items: ast.Call, types: Types, prefix: str
) -> None:
    """A `range` whose step is a variable counts its turns instead."""
    match loop.target, items.args:
        case _, [_, _, ast.Constant() | ast.UnaryOp(operand=ast.Constant())]:
            return
        case ast.Name(name), [start, stop, step] if _is_call(items, types, "range"):
            if not _are_integers(items.args, types):
                return
            add_to_top(module, _LENGTH)
            first, stride, turn = (f"{prefix}_{it}" for it in ("start", "step", "turn"))
            start = ast.NamedExpr(ast.Name(first, ast.Store()), start)
            step = ast.NamedExpr(ast.Name(stride, ast.Store()), step)
            items.args = [call("_intopy_range_length", start, stop, step)]
            loop.target = ast.Name(turn, ast.Store())
            loop.body[:0] = statements(f"{name} = {first} + {turn} * {stride}")
