"""Arithmetic where every number is a double: whether a port computes with integers.

Python's integers give Lua's results while they are small, but for the sign of a zero.
Where a run came near to that bound, the first operand is made a float.
"""

from __future__ import annotations

from math import prod
from typing import Final

from intopy.languages.lua.inferred.types import A_FLOAT, AN_INTEGER, Type
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FLOAT, INTEGER

# Far below 10^14, from which Lua prints an exponent.
_SMALL: Final = 2**42
# A dividend is not printed, so it need only stay well within a double's 53 bits.
_SMALL_DIVIDEND: Final = 2**50
# In code that never ran, a factor this large suggests a hash.
_LARGE_FACTOR: Final = 2**20


def _as_sum(node: ir.Expression) -> ir.Arithmetic | None:
    """It may be a product or a negation too."""
    node = node.operand if type(node) is ir.Wrap else node
    if type(node) is ir.Arithmetic and node.operator.symbol in ("+", "-", "*"):
        return node
    return None


def note_dividend(walker: Walker, node: ir.Expression) -> None:
    if found := _as_sum(node):
        walker.dividends.add(found)
        for operand in found.operands:
            note_dividend(walker, operand)


def _magnitude(walker: Walker, node: ir.Expression) -> int:
    """The most that the runs' integers could have come to, had none been rounded."""
    found = _as_sum(node)
    if found is None:
        return walker.record.value(node).magnitude
    sizes = [_magnitude(walker, operand) for operand in found.operands]
    return prod(sizes) if found.operator.symbol == "*" else sum(sizes)


def _stays_small(walker: Walker, node: ir.Arithmetic) -> bool:
    if walker.record.value(node):
        bound = _SMALL_DIVIDEND if node in walker.dividends else _SMALL
        return _magnitude(walker, node) <= bound
    bound = _LARGE_FACTOR if node.operator.symbol == "*" else _SMALL
    constants = (each.constant for each in node.operands)
    return not any(type(each) is int and abs(each) >= bound for each in constants)


def sum_type(
    walker: Walker,
    node: ir.Arithmetic,
    operands: list[Type],
    result: Type,
    trusts_runs: bool,
) -> Type:
    """`result` is what exact code has."""
    if not result.may_be(INTEGER):
        return result
    assert node.operator.typing is not None
    integers = (each.only(INTEGER).scalar() for each in operands)
    if node.operator.typing(*integers, True).kinds == INTEGER:
        return result
    if not (trusts_runs and _stays_small(walker, node)):
        walker.typing.wrapped.add(node)
        return A_FLOAT
    walker.typing.unwrapped.add(node)
    has_float = any(each.may_be(FLOAT) for each in operands)
    return result if has_float else result.only(INTEGER)


def remainder_type(
    walker: Walker, node: ir.Arithmetic, operands: list[Type], result: Type
) -> Type:
    """Python raises for a zero divisor, where Lua gives NaN."""
    divisor = walker.record.value(node.operands[1])
    mixed = result if operands[0].may_be(INTEGER) else A_FLOAT
    if operands[1].kinds != INTEGER or 0 in (divisor.low, divisor.high):
        return mixed
    if operands[0].kinds == INTEGER:
        return result.only(INTEGER)
    return AN_INTEGER if _is_whole(walker, node.operands[0]) else mixed


def _is_whole(walker: Walker, node: ir.Expression) -> bool:
    found = _as_sum(node)
    if found is None or walker.typing[node].is_dynamic:
        return walker.typing[node].kinds == INTEGER
    return all(_is_whole(walker, operand) for operand in found.operands)
