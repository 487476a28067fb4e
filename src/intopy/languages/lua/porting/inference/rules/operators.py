"""Arithmetic, concatenation and `#`, and the choice between wrapping and growing."""

from __future__ import annotations

from functools import partial
from typing import Final

from intopy.analysis import ranges
from intopy.languages.lua.inferred.structures import Use
from intopy.languages.lua.inferred.types import (
    A_LENGTH,
    A_STRING,
    ANY_TABLE,
    INSTANCE,
    NEVER,
    Type,
    from_lattice,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference import causes
from intopy.languages.lua.porting.inference.rules import doubles, objects
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.outcome import Cause
from intopy.languages.lua.primitives.operators import SUBTRACT_ZERO
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NUMBER,
    STRING,
    TABLE,
)

INTEGERS: Final = Cause("", "integers")
_ZERO: Final = Type(INTEGER, 0, 0)
# A constant this large suggests a hash, which is meant to wrap.
_LARGE: Final = 2**32


def _operand(walker: Walker, node: ir.Expression, event: str) -> Type:
    """Without the kinds for which an operator fails, unless it is dynamic."""
    value = walker.type_of(node)
    shape, kinds = value.shape, NUMBER | STRING
    if value.is_dynamic:
        return value
    kinds |= TABLE if shape is not None and shape.form == "table" else 0
    kinds |= INSTANCE if objects.may_have(walker, value, event) else 0
    return value.only(kinds)


def _without_text(walker: Walker, node: ir.Expression, value: Type) -> Type:
    """A string that may come among numbers raises, unless a run computed with one."""
    if value.is_dynamic or not value.may_be(STRING):
        return value
    seen = walker.record.value(node)
    is_mixed = value.may_be(NUMBER) or walker.is_patient
    return (
        value.only(~STRING) if is_mixed and seen and not seen.kinds & STRING else value
    )


def arithmetic(walker: Walker, node: ir.Arithmetic) -> Type:
    has_integers = walker.version.has_integers
    if node.operator.symbol == "%" and not has_integers:
        doubles.note_dividend(walker, node.operands[0])
    operands = [_operand(walker, each, node.operator.event) for each in node.operands]
    if any(each.may_be(ANY_TABLE) for each in operands):
        # A metamethod takes any other operand.
        operands = [walker.typing[each] for each in node.operands]
        if operands[0].truthy().is_only(INSTANCE) and objects.may_have(
            walker, operands[0], node.operator.event
        ):
            operands[0] = operands[0].truthy()
            return objects.operate(walker, node, node.operator.event, operands)
        return (
            walker.dynamic(node, *operands)
            if all(it.kinds for it in operands)
            else NEVER
        )
    operands = [*map(partial(_without_text, walker), node.operands, operands)]
    if not all(each.kinds for each in operands):
        return NEVER
    if all(each.is_only(NUMBER) for each in operands):
        for each in node.operands:
            walker.was_used(each)
    if (
        node.operator.symbol == "-"
        and walker.version.subtracts_by_adding
        and operands[1:] == [_ZERO]
        and _is_folded(node.operands[1])
    ):
        # Lua compiles it as `x + 0`, which differs for -0.0.
        node.operator, node.operands, operands = (
            SUBTRACT_ZERO,
            node.operands[:1],
            operands[:1],
        )
    operator = node.operator
    if operator is SUBTRACT_ZERO:
        operator = walker.module.chunk.primitives.binary["-"]
        operands.append(_ZERO)
    operands[: len(node.operands)] = map(
        walker.typing.once_cut, node.operands, operands
    )
    assert operator.typing is not None
    result = from_lattice(operator.typing(*(it.scalar() for it in operands), True))
    wanted = INTEGER if operator.family == "bitwise" else NUMBER
    if (
        not all(each.is_only(wanted) for each in operands)
        or (has_integers and _may_be_caught(walker, node, operands))
        or causes.is_line_demoted(walker)
    ):
        walker.dynamic(node)
        return result
    if operator.symbol == "%" and not has_integers:
        return doubles.remainder_type(walker, node, operands, result)
    if operator.symbol in ("+", "-", "*") and not has_integers:
        return doubles.sum_type(walker, node, operands, result, _trusts_runs(walker))
    if operator.symbol in ("+", "-", "*") and result.may_be(INTEGER):
        return _sum(walker, node, result, *[_ZERO, *operands][-2:])
    # The least integer over -1 overflows.
    may_overflow = (
        operator.symbol == "//"
        and operands[0].low == MIN_INTEGER
        and operands[1].low < 0
    )
    if may_overflow and result.may_be(INTEGER) and _must_wrap(walker, node):
        walker.typing.wrapped.add(node)
    if _was_irregular(walker, node):
        walker.typing.irregular.add(node)
    return result


def _may_be_caught(walker: Walker, node: ir.Arithmetic, operands: list[Type]) -> bool:
    """Whether a run may have divided an integer by zero, which `pcall` must see."""
    if node.operator.symbol not in ("//", "%"):
        return False
    right, seen = operands[1], walker.record.value(node.operands[1])
    if not right.may_be(INTEGER) or not right.low <= 0 <= right.high:
        return False
    may_be_zero = walker.typing.control.may_catch and 0 in (seen.low, seen.high)
    return may_be_zero or INTEGERS in walker.demoted


def _is_folded(node: ir.Expression) -> bool:
    if type(node) is ir.Read:
        return node.local.variable.is_folded
    if type(node) is ir.Arithmetic:
        return all(map(_is_folded, node.operands))
    return type(node) is ir.Constant


def _was_irregular(walker: Walker, node: ir.Arithmetic) -> bool:
    """Whether a run may have divided by zero, or shifted by a negative count."""
    symbol = node.operator.symbol
    if symbol not in ("/", "<<", ">>"):
        return False
    right = walker.record.value(node.operands[1])
    if not right or INTEGERS in walker.demoted:
        return True
    if symbol != "/":
        return right.low < 0 or right.high >= 64
    # Python raises where Lua gives an infinity. A record has no bounds for floats, so
    # only verification would show that for them.
    return 0 in (right.low, right.high)


def _sum(
    walker: Walker, node: ir.Arithmetic, result: Type, left: Type, right: Type
) -> Type:
    symbol, typing = node.operator.symbol, walker.typing
    if not ranges.may_overflow(symbol, left, right):
        return result
    if node in typing.wrapped or _must_wrap(walker, node):
        typing.wrapped.add(node)
        return result
    typing.unwrapped.add(node)
    if symbol == "*":
        low, high = ranges.product_bounds(left, right)
    elif symbol == "+":
        low, high = left.low + right.low, left.high + right.high
    else:
        low, high = left.low - right.high, left.high - right.low
    return result._replace(
        low=min(max(low, MIN_INTEGER), 1), high=max(min(high, MAX_INTEGER), -1)
    )


def _trusts_runs(walker: Walker) -> bool:
    return bool(walker.record.lines) and INTEGERS not in walker.demoted


def _must_wrap(walker: Walker, node: ir.Arithmetic) -> bool:
    record = walker.record
    if not _trusts_runs(walker):
        return True
    if node in walker.hashes or any(map(_is_bitwise, node.operands)):
        return True
    if record.value(node):
        return record.value(node).kinds != FLOAT and not record.stayed_small(node)
    constants = [each.constant for each in node.operands]
    return walker.module.chunk.shifts_bits or any(
        isinstance(each, int) and abs(each) >= _LARGE for each in constants
    )


def _is_bitwise(node: ir.Expression) -> bool:
    return type(node) is ir.Arithmetic and node.operator.symbol in ("<<", "~")


def wrap(walker: Walker, node: ir.Wrap) -> Type:
    return walker.type_of(node.operand)


def concat(walker: Walker, node: ir.Concat) -> Type:
    parts = [_operand(walker, each, "__concat") for each in node.parts]
    if all(each.is_only(NUMBER | STRING) or each.is_never for each in parts):
        return A_STRING
    return walker.dynamic(node, *(walker.typing[each] for each in node.parts))


def length(walker: Walker, node: ir.Length, use: Use = Use.SEQUENCE) -> Type:
    if type(node.operand) is ir.Varargs:
        walker.values(node.operand)
        return A_LENGTH
    value = walker.type_of(node.operand).only(STRING | ANY_TABLE)
    if shape := value.shape:
        walker.use(shape, Use.COLLECTION | Use.READ | use)
    if value.is_only(INSTANCE):
        return objects.operate(walker, node, "__len", [value])
    if value.is_never:
        return NEVER
    if value.is_only(STRING | TABLE) and not (shape and shape.form == "table"):
        return A_LENGTH
    return walker.dynamic(node, value)
