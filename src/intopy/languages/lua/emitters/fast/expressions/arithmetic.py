"""Arithmetic: its dispatcher, and the operators that need guards on their operands."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import is_positive, usually, when
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import arithmetic_trees as trees
from intopy.languages.lua.emitters.fast.expressions import fused_arithmetic as fused
from intopy.languages.lua.emitters.fast.expressions import result_checks
from intopy.languages.lua.emitters.fast.terms import Operation, Term, codes_of
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.operators import SUBTRACT_ZERO
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER


def reduce(emitter: Speculating, node: ir.Arithmetic) -> Term:
    symbol, strategy = node.operator.symbol, node.strategy
    is_square = node.operator.squares and node.operands[1].constant == 2
    if strategy in ("native", "wrapped", "converted"):
        return operands.operator(emitter, node, node.operands)
    if strategy == "float" and symbol == "/":
        return _float_quotient(emitter, node)
    if strategy == "float" and is_square:
        return _float_square(emitter, node)
    if strategy == "float" or node.operator is SUBTRACT_ZERO:
        return operands.in_place(emitter, node)
    if symbol == "^" and not is_square:
        return operands.in_place(emitter, node)
    parts = operands.without_effects(emitter, node.operands, True)
    if symbol in ("//", "%"):
        if not all(part.type.may_be(INTEGER) for part in parts):
            return operands.left_to_helper(emitter, node, parts)
        expand = partial(_division, emitter, node, parts)
        code = operands.spell(emitter, node, codes_of(parts))
        return operands.waiting(code, Operation(parts, expand, kinds=NUMBER))
    if symbol in ("<<", ">>"):
        count = parts[1].type
        if not (count.kinds == INTEGER and 0 < count.low <= count.high < 64):
            expand = partial(_shift, emitter, node, parts)
            code = operands.spell(emitter, node, codes_of(parts))
            return operands.waiting(code, Operation(parts, expand), "last")
    if node.operator.family == "bitwise":
        return fused.bitwise(emitter, node, parts)
    return fused.numeric(emitter, node, parts)


def _division(
    emitter: Speculating, node: ir.Arithmetic, parts: list[Term], is_last: bool
) -> ast.expr:
    dividend = fused.unchecked(emitter, parts[0])
    left, right = speculation.expanded_atoms(emitter, parts[1:], [dividend.term])
    tests, exact = emitter.guards(INTEGER, left, right), left.code
    if dividend.tests and dividend.root is not None:
        tests += result_checks.as_dividend(dividend.root)
        exact = dividend.checked(emitter)
    if right.type.low <= 0:
        tests.append(is_positive(right.code))
    if is_last:
        slow = operands.spell(emitter, node, [exact, right.code])
    else:
        fallback = "remainder" if node.operator.symbol == "%" else "quotient"
        slow = emitter.deoptimising(fallback, exact, right.code)
    return usually(tests, native(node.operator, left.code, right.code), slow)


def _float_quotient(emitter: Speculating, node: ir.Arithmetic) -> Term:
    left, right = operands.atoms(emitter, node.operands)
    has_float = FLOAT in (left.type.kinds, right.type.kinds)
    dividend = left.code if has_float else trees.as_float(left.code)
    quotient = native(node.operator, dividend, right.code)
    slow = operands.spell(emitter, node, [left.code, right.code])
    return Term(ast.IfExp(right.code, quotient, slow), "safe")


def _float_square(emitter: Speculating, node: ir.Arithmetic) -> Term:
    base = operands.term(emitter, node.operands[0])
    code = base.code if base.type.kinds == FLOAT else trees.as_float(base.code)
    first, again = emitter.share(code)
    return Term(ast.BinOp(first, ast.Mult(), again))


def _shift(
    emitter: Speculating, node: ir.Arithmetic, parts: list[Term], is_last: bool
) -> ast.expr:
    """By a count that may be out of range."""
    bits, count = speculation.expanded_atoms(emitter, parts)
    slow = operands.spell(emitter, node, [bits.code, count.code])
    tests = emitter.guards(INTEGER, bits, count)
    tests.append(is_positive(count.code))
    tests.append(build.compare(count.code, ast.Lt(), ast.Constant(64)))
    if node.operator.symbol == ">>":
        shifted = native(node.operator, trees.unsigned(bits.code), count.code)
        return when(tests, shifted, slow)
    shifted, result = emitter.share(native(node.operator, bits.code, count.code))
    fitted = ast.IfExp(result_checks.fits(shifted), result, trees.wrapped(result))
    return when(tests, fitted, slow)
