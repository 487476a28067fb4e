"""Under limits, paying for the operations whose cost depends on the size of a value.

The payment must come between an operation and its operands, so it is part of lowering.
`passes.metering` adds the costs that are known beforehand.
"""

from __future__ import annotations

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.operands import Pair
from intopy.languages.lua.types.lattice import STRING, Results
from intopy.runtime.lua.sandbox.metering import BYTES_PER_STEP, VALUES_PER_STEP


def comparison(
    lowering: Lowering, left: ir.Expression, right: ir.Expression, is_order: bool
) -> Pair:
    if not (_may_be_long(lowering, left) and _may_be_long(lowering, right)):
        return left, right
    pair = [_as_variable(lowering, left)]
    pair.append(lowering.out.after(pair, lambda: _as_variable(lowering, right)))
    lowering.emit(
        ir.ChargeBySize(lowering.line, "order" if is_order else "equate", pair)
    )
    return pair[0], pair[1]


def key(lowering: Lowering, value: ir.Expression) -> ir.Expression:
    if _may_be_long(lowering, value):
        if not (value.is_stable and _is_variable(value)):
            value = lowering.save(value)
        lowering.emit(ir.ChargeBySize(lowering.line, "key", [value]))
    return value


def key_in_place(lowering: Lowering, value: ir.Expression) -> ir.Expression:
    """Slower, but it pays just when the key is evaluated."""
    if not _may_be_long(lowering, value):
        return value
    return ir.MeteredKey(value.type, value.effect or ir.PURE, value)


def spread(lowering: Lowering, value: ir.Expression, results: Results) -> ir.Expression:
    is_few = results.most is not None and results.most < VALUES_PER_STEP
    if lowering.limits is not None and not is_few:
        value = _as_variable(lowering, value)
        lowering.emit(ir.ChargeBySize(lowering.line, "spread", [value]))
    return value


def _may_be_long(lowering: Lowering, value: ir.Expression) -> bool:
    if lowering.limits is None or not value.type.may_be(STRING):
        return False
    return type(value) is not ir.Constant or len(str(value.value)) >= BYTES_PER_STEP


def _is_variable(value: ir.Expression) -> bool:
    if type(value) is ir.Read:
        return not (value.local.is_cell or value.local.is_view)
    return type(value) is ir.Temporary or type(value) is ir.Varargs


def _as_variable(lowering: Lowering, value: ir.Expression) -> ir.Expression:
    return value if _is_variable(value) else lowering.save(value)
