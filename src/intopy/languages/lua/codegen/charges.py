"""Marking, under limits, the operations whose cost depends on the size of a value.

A mark is a statement that comes just before its operation. `limiting` spells it out.
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Many, Operand
from intopy.languages.lua.limiting import meter_call
from intopy.languages.lua.types.lattice import STRING
from intopy.runtime.lua.sandbox.metering import BYTES_PER_STEP, VALUES_PER_STEP


def comparison(
    lowering: Lowering, left: Operand, right: Operand, is_order: bool
) -> tuple[Operand, Operand]:
    if not (_may_be_long(lowering, left) and _may_be_long(lowering, right)):
        return left, right
    earlier = [_as_atom(lowering, left)]
    right = lowering.out.after(earlier, lambda: _as_atom(lowering, right))
    _mark(lowering, "order" if is_order else "equate", earlier[0], right)
    return earlier[0], right


def key(lowering: Lowering, operand: Operand) -> Operand:
    if _may_be_long(lowering, operand):
        if not (operand.is_stable and type(operand.node) is ast.Name):
            operand = lowering.save(operand)
        _mark(lowering, "key", operand)
    return operand


def key_in_place(lowering: Lowering, operand: Operand) -> Operand:
    """Slower, but it pays just when the key is evaluated."""
    if not _may_be_long(lowering, operand):
        return operand
    node = meter_call("key", operand.node)
    return Operand(node, operand.type, operand.static, operand.is_pure)


def spread(lowering: Lowering, many: Many) -> Many:
    most = many.results.most
    is_few = many.shape == "single" or (most is not None and most < VALUES_PER_STEP)
    if lowering.limits is not None and not is_few:
        many.operand = _as_atom(lowering, many.operand)
        _mark(lowering, "spread", many.operand)
    return many


def _may_be_long(lowering: Lowering, operand: Operand) -> bool:
    if lowering.limits is None or not operand.type.may_be(STRING):
        return False
    node = operand.node
    return type(node) is not ast.Constant or len(str(node.value)) >= BYTES_PER_STEP


def _as_atom(lowering: Lowering, operand: Operand) -> Operand:
    return operand if type(operand.node) is ast.Name else lowering.save(operand)


def _mark(lowering: Lowering, method: str, *operands: Operand) -> None:
    names = [each.node.id for each in operands if type(each.node) is ast.Name]
    lowering.emit(ast.Expr(meter_call(method, *map(build.name, names))))
