"""The pass that makes a chunk pay a step for each call and each turn of a loop."""

from __future__ import annotations

import ast
from collections.abc import Container
from typing import Final

from intopy.emit import build
from intopy.emit.names import Imports

METERING: Final = "intopy.runtime.lua.embedding.metering"
# No Lua variable keeps a name of this form.
_METER: Final = "__meter__"


def add_limits(
    body: list[ast.stmt], imports: Imports, free: Container[ast.stmt]
) -> None:
    """Changes a module's statements in place. `free` are loops that never repeat."""
    for node in list(ast.walk(ast.Module(body, []))):
        if isinstance(node, ast.For | ast.While | ast.FunctionDef) and node not in free:
            node.body[:0] = _step()
        elif isinstance(node, ast.Lambda):
            node.body = ast.BoolOp(ast.Or(), [build.call(_meter("charge")), node.body])
    meter = build.call(imports.use(METERING, "current_meter"))
    body.insert(0, build.assign(_METER, meter))


def _meter(member: str) -> ast.Attribute:
    return build.attribute(build.name(_METER), member)


def _step() -> list[ast.stmt]:
    """`Meter.charge`, written out."""
    fuel = ast.Attribute(build.name(_METER), "fuel", build.STORE)
    is_empty = build.compare(_meter("fuel"), ast.Lt(), ast.Constant(0))
    return [
        ast.AugAssign(fuel, ast.Sub(), ast.Constant(1)),
        ast.If(is_empty, [ast.Expr(build.call(_meter("refuel")))], []),
    ]
