"""Operators, each with the strategy that the table of primitives gives it."""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import (
    A_BOOLEAN,
    A_STRING,
    effect_of,
    number,
    truth,
    unboxed,
)
from intopy.languages.lua.lowering import charges
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.folding import reduced
from intopy.languages.lua.lowering.operands import (
    describe,
    folded_integer,
    operator_pair,
)
from intopy.languages.lua.primitives.operators import (
    SUBTRACT_ZERO,
    Operator,
    Strategy,
    is_nonzero,
)
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_INTEGER,
    BOOLEAN,
    FLOAT,
    INTEGER,
    LENGTH,
    MIN_INTEGER,
    NUMBER,
    STRING,
    TABLE,
    USERDATA,
    Type,
)
from intopy.languages.lua.types.operations import restrict


def binary(lowering: Lowering, expression: nodes.Binary) -> ir.Expression:
    operator = lowering.primitives.binary[expression.operator]
    if operator.family == "concatenation":
        return _concatenation(lowering, expression)
    left, right = operator_pair(lowering, expression)
    if operator.family in ("order", "equality"):
        is_order = operator.family == "order"
        left, right = charges.comparison(lowering, left, right, is_order)
        if is_order:
            return unboxed(_order(operator, left, right, expression.line))
        return unboxed(_equality(operator, left, right, expression.line))
    if (
        operator.symbol == "-"
        and lowering.primitives.version.subtracts_by_adding
        and left.type.may_be(FLOAT)
        and folded_integer(lowering, expression.right) == 0
    ):
        site = ir.Site(expression.line, (describe(lowering, expression.left), ""))
        return ir.Arithmetic(ANY, ir.EFFECTFUL, SUBTRACT_ZERO, [left], "general", site)
    return _arithmetic(lowering, expression, operator, [left, right])


def unary(lowering: Lowering, expression: nodes.Unary) -> ir.Expression:
    operator, inner = lowering.primitives.unary[expression.operator], expression.operand
    is_negation = operator.symbol == "-"
    if is_negation and type(inner) is nodes.Number and inner.value != MIN_INTEGER:
        has_integers = lowering.primitives.version.has_integers
        return number(
            -inner.value if inner.value or has_integers else -float(inner.value)
        )
    operand = lowering.value(inner)
    if operator.family != "length":
        return _arithmetic(lowering, expression, operator, [operand])
    is_string = operand.type.kinds == STRING
    if not is_string and expression not in lowering.facts.raw_accesses:
        site = _general_site(lowering, expression)
        return ir.Length(ANY, ir.EFFECTFUL, operand, "general", site)
    return ir.Length(
        lowering.facts.expressions.get(expression, ANY_INTEGER),
        effect_of(operand),
        operand,
        "native" if is_string else "raw",
        ir.Site(expression.line),
    )


def _general_site(
    lowering: Lowering, expression: nodes.Binary | nodes.Unary
) -> ir.Site:
    """Lua gives a unary operator's metamethod its operand twice."""
    if isinstance(expression, nodes.Unary):
        return ir.Site(expression.line, (describe(lowering, expression.operand),) * 2)
    names = describe(lowering, expression.left), describe(lowering, expression.right)
    if not lowering.primitives.version.names_constant_operands:
        left, right = ("" if it.startswith("constant ") else it for it in names)
        names = left, right
    return ir.Site(expression.line, names)


def _arithmetic(
    lowering: Lowering,
    expression: nodes.Binary | nodes.Unary,
    operator: Operator,
    operands: list[ir.Expression],
) -> ir.Expression:
    strategy, kind = _strategy(operator, operands)
    if strategy == "general":
        site = _general_site(lowering, expression)
        return ir.Arithmetic(ANY, ir.EFFECTFUL, operator, operands, strategy, site)
    effect, site = effect_of(*operands), ir.Site(expression.line)
    if kind == FLOAT:
        return ir.Arithmetic(Type(FLOAT), effect, operator, operands, strategy, site)
    proven = restrict(lowering.facts.expressions.get(expression, ANY), kind)
    if strategy == "wrapped":
        if kind == INTEGER:
            # One wrap at the end of a sum or product does for all of its parts.
            count = 1 if operator.symbol == "<<" else len(operands)
            operands[:count] = map(_unwrapped, operands[:count])
        elif _is_rounded_sum(operands[0]):
            # A double holds any sum that is no longer than expressions may nest.
            operands[0] = _unwrapped(operands[0])
        exact = ir.Arithmetic(Type(kind), effect, operator, operands, strategy, site)
        exact.span = lowering.span(expression)
        return ir.Wrap(proven, effect, exact)
    if operator.symbol == "&":
        # A mask drops the bits that wrapping would change.
        left, right = operands
        if right.type.low >= 0 and type(left) is ir.Wrap:
            operands[0] = left.operand
        elif left.type.low >= 0:
            operands[1] = _unwrapped(right)
    elif operator.family == "arithmetic" and strategy == "integer":
        effect = effect if is_nonzero(operands[1]) else ir.EFFECTFUL
    return ir.Arithmetic(proven, effect, operator, operands, strategy, site)


def _strategy(
    operator: Operator, operands: list[ir.Expression]
) -> tuple[Strategy, int]:
    first = operands[0]
    if type(first) is ir.Length and first.strategy == "raw":
        # Inference allows for any border, but the runtime's is an array's length.
        found = operator.strategy(replace(first, type=LENGTH), *operands[1:])
        if found[0] == "native":
            return found
    return operator.strategy(*operands)


def _is_rounded_sum(operand: ir.Expression) -> bool:
    """Of terms that are all rounded themselves."""
    inner = _unwrapped(operand)
    return type(inner) is ir.Arithmetic and inner.operator.symbol in ("+", "-")


def _unwrapped(operand: ir.Expression) -> ir.Expression:
    return operand.operand if type(operand) is ir.Wrap else operand


def _order(
    operator: Operator, left: ir.Expression, right: ir.Expression, line: int
) -> ir.Order:
    for kinds in (NUMBER, STRING):
        if left.type.is_only(kinds) and right.type.is_only(kinds):
            effect = effect_of(left, right)
            return ir.Order(
                A_BOOLEAN, effect, operator, left, right, kinds, ir.Site(line)
            )
    return ir.Order(A_BOOLEAN, ir.EFFECTFUL, operator, left, right, 0, ir.Site(line))


def _equality(
    operator: Operator, left: ir.Expression, right: ir.Expression, line: int
) -> ir.Equal:
    is_negated = operator.symbol == "~="
    if left.type.kinds & right.type.kinds & (TABLE | USERDATA):
        return ir.Equal(A_BOOLEAN, ir.EFFECTFUL, left, right, is_negated, ir.Site(line))
    if _was_unboxed(left) and _was_unboxed(right):
        left, right = truth(left), truth(right)
    return ir.Equal(A_BOOLEAN, effect_of(left, right), left, right, is_negated, None)


def _was_unboxed(value: ir.Expression) -> bool:
    is_constant = type(value) is ir.Constant
    return type(value) is ir.Box or (is_constant and value.type.is_only(BOOLEAN))


def _concatenation(lowering: Lowering, expression: nodes.Binary) -> ir.Concat:
    sources: list[nodes.Expression] = []
    link: nodes.Expression = expression
    while type(link) is nodes.Binary and link.operator == "..":
        sources.append(link.left)
        link = last = link.right
        # Lua makes one chain of `a .. (b .. c)` too, which shows only in an error.
        if not lowering.facts.type_of(link).is_only(STRING):
            link = reduced(lowering.constants, link)
    sources.append(last)
    parts = lowering.values(*sources)
    site = ir.Site(expression.line, tuple([describe(lowering, s) for s in sources]))
    if lowering.limits is not None:
        return ir.Concat(ANY, ir.EFFECTFUL, parts, "metered", site)
    if all(part.type.is_only(STRING | NUMBER) for part in parts):
        return ir.Concat(A_STRING, effect_of(*parts), parts, "native", site)
    return ir.Concat(ANY, ir.EFFECTFUL, parts, "general", site)
