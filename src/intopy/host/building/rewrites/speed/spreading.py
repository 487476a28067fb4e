"""`f(*pair())` names each item of a tuple of known length, so the call is direct."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from mypy.types import TupleType, UnpackType

from intopy.emit.walking import walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Package
from intopy.host.building.rewrites.editing import (
    COMPREHENSIONS,
    Function,
    expression,
    own_nodes,
)


def spread_tuples(package: Package) -> None:
    for module in package.compiled:
        for function in walk([module.tree]):
            if not isinstance(function, Function):
                continue
            nodes = own_nodes(function)
            # Not every part of a comprehension may assign.
            kept = set(walk(it for it in nodes if isinstance(it, COMPREHENSIONS)))
            for number, node in enumerate(nodes):
                if isinstance(node, ast.Call) and node not in kept:
                    node.args = [*_arguments(node, package.types, f"_intopy_{number}")]


def _arguments(call: ast.Call, types: Types, prefix: str) -> Iterator[ast.expr]:
    for at, argument in enumerate(call.args):
        match argument, call.keywords:
            case ast.Starred(value), [] if length := _length(value, types):
                name = f"{prefix}_row_{at}"
                row = ast.NamedExpr(ast.Name(name, ast.Store()), value)
                yield ast.Subscript(row, ast.Constant(0), ast.Load())
                yield from (expression(f"{name}[{it}]") for it in range(1, length))
            case _:
                yield argument


def _length(row: ast.expr, types: Types) -> int:
    kind = types.of(row)
    if not isinstance(kind, TupleType):
        return 0
    is_plain = kind.partial_fallback.type.fullname == "builtins.tuple"
    is_fixed = not any(isinstance(item, UnpackType) for item in kind.items)
    return len(kind.items) if is_plain and is_fixed else 0
