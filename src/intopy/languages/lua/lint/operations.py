"""Operators, calls, indexings and loops that must fail."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from intopy.languages.lua.lint.context import (
    Context,
    Finding,
    closest,
    describe_kinds,
    suggestion,
)
from intopy.languages.lua.primitives.operators import Operator
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    Type,
)

_ZERO: Final = Type(INTEGER, 0, 0)
_CODES: Final = {
    "call": "bad-call",
    "index": "bad-index",
    "assign to a field of": "bad-index",
    "do arithmetic on": "bad-arithmetic",
    "do a bitwise operation on": "bad-bitwise",
    "concatenate": "bad-concatenation",
    "take the length of": "bad-length",
    "iterate over": "bad-iterator",
    "count with": "bad-for",
    "close": "bad-close",
}


def check_operations(context: Context) -> Iterator[Finding]:
    for node in context.unit.nodes:
        if isinstance(node, nodes.Call):
            yield from _need(context, node.callee, FUNCTION, "call")
        elif isinstance(node, nodes.Index):
            if node in context.unit.targets:
                yield from _need(context, node.table, TABLE, "assign to a field of")
                yield from _key(context, node.key, context.is_plain(node.table))
            else:
                yield from _need(context, node.table, TABLE | STRING, "index")
        elif isinstance(node, nodes.MethodCall):
            yield from _need(context, node.receiver, TABLE | STRING, "index")
        elif isinstance(node, nodes.Binary):
            yield from _binary(context, node)
        elif isinstance(node, nodes.Unary):
            yield from _unary(context, node)
        elif isinstance(node, nodes.Field) and node.key is not None:
            yield from _key(context, node.key, True)
        elif isinstance(node, nodes.NumericFor):
            yield from _numeric_for(context, node)
        elif isinstance(node, nodes.GenericFor):
            yield from _generic_for(context, node.values[0])
        elif isinstance(node, nodes.Local):
            for binding, value in zip(node.bindings, node.values, strict=False):
                if binding.attribute == "close":
                    yield from _need(context, value, NIL | BOOLEAN, "close")


def _need(
    context: Context, value: nodes.Expression, kinds: int, verb: str, hint: str = ""
) -> Iterator[Finding]:
    if context.lacks(value, kinds):
        title = _cannot(context, verb, value, context.describe(value))
        yield context.finding(value, _CODES[verb], title, hint or _hint(context, value))


def _cannot(context: Context, verb: str, value: nodes.Expression, what: str) -> str:
    return f"cannot {verb} {context.quote(value)}, which is {what}"


def _hint(context: Context, value: nodes.Expression) -> str:
    """For a field that is nil, the one of its table that it is most like."""
    unit = context.unit
    if not isinstance(value, nodes.Index) or context.kinds(value) != NIL:
        return ""
    variable, table = context.variable(value.table), context.origin(value.table)
    if variable is None or not isinstance(table, nodes.Table):
        return ""
    keys = [field.key for field in table.fields] + [
        target.key
        for target in unit.targets
        if isinstance(target, nodes.Index)
        and context.variable(target.table) is variable
    ]
    names = {key.value for key in keys if isinstance(key, nodes.String)}
    name = context.text(value.key)
    return suggestion(name and closest(name, names - {name}))


def _key(context: Context, key: nodes.Expression, is_raw: bool) -> Iterator[Finding]:
    if is_raw and context.kinds(key) == NIL:
        title = f"cannot store under the key {context.quote(key)}, which is nil"
        yield context.finding(key, "nil-key", title, _hint(context, key))


def _unary(context: Context, node: nodes.Unary) -> Iterator[Finding]:
    operator = context.primitives.unary.get(node.operator)
    if operator is None:
        return
    if operator.family == "length":
        yield from _need(context, node.operand, operator.accepts, "take the length of")
    else:
        yield from _numbers(context, operator, [node.operand])


def _is_order(context: Context, node: nodes.Expression) -> bool:
    operators = context.primitives.binary
    operator = operators.get(node.operator) if isinstance(node, nodes.Binary) else None
    return operator is not None and operator.family == "order"


def _binary(context: Context, node: nodes.Binary) -> Iterator[Finding]:
    operator = context.primitives.binary.get(node.operator)
    sides = [node.left, node.right]
    if operator is None or operator.family == "equality":
        return
    if not all(map(context.is_plain, sides)):
        yield from _nil_operands(context, node)
    elif operator.family == "order":
        left, right = map(context.kinds, sides)
        if not any(left & kinds and right & kinds for kinds in (NUMBER, STRING)):
            title = (
                f"cannot compare {describe_kinds(left)} with {describe_kinds(right)}"
            )
            hint = _hint(context, node.left) or _hint(context, node.right)
            if _is_order(context, node.left):
                hint = "comparisons don't chain; join them with 'and'"
            elif isinstance(node.left, nodes.Unary) and node.left.operator == "not":
                hint = "'not' binds tighter than a comparison; write not (a < b)"
            elif not (left | right) & ~(NUMBER | STRING):
                hint = "convert the string with tonumber"
            yield context.finding(node, "bad-comparison", title, hint)
    elif operator.family == "concatenation":
        for side in sides:
            hint = _hint(context, side) or "convert it with tostring"
            yield from _need(context, side, operator.accepts, "concatenate", hint)
    else:
        yield from _numbers(context, operator, sides)
        is_integer = operator.on_integers and context.kinds(node.left) == INTEGER
        if (
            operator.divides
            and context.primitives.version.has_integers
            and is_integer
            and context.facts.type_of(node.right) == _ZERO
        ):
            title = f"integer division by zero in {context.quote(node)}"
            yield context.finding(node, "division-by-zero", title)


def _nil_operands(context: Context, node: nodes.Binary) -> Iterator[Finding]:
    """Nil is all but certainly wrong, though the other operand might accept it."""
    for side in (node.left, node.right):
        if context.kinds(side) == NIL and context.is_plain(side):
            title = f"the operand {context.quote(side)} of '{node.operator}' is nil"
            hint = _hint(context, side)
            yield context.finding(side, "nil-operand", title, hint, "warning")


def _numbers(
    context: Context, operator: Operator, operands: list[nodes.Expression]
) -> Iterator[Finding]:
    is_bitwise = operator.family == "bitwise"
    verb = "do a bitwise operation on" if is_bitwise else "do arithmetic on"
    # Some libraries make `%` format a string.
    if operator.symbol == "%" and context.kinds(operands[0]) & STRING:
        return
    if not all(map(context.is_plain, operands)):
        return
    for operand in operands:
        if context.lacks(operand, operator.accepts):
            yield from _need(context, operand, operator.accepts, verb)
        elif context.is_non_numeral(operand):
            title = _cannot(context, verb, operand, "not a numeral")
            hint = "'..' joins strings" if operator.symbol == "+" else ""
            yield context.finding(operand, _CODES[verb], title, hint)
        elif is_bitwise and context.is_fraction(operand):
            title = _cannot(context, verb, operand, "not a whole number")
            yield context.finding(operand, _CODES[verb], title)


def _numeric_for(context: Context, node: nodes.NumericFor) -> Iterator[Finding]:
    for bound in filter(None, (node.first, node.limit, node.step)):
        kinds = context.kinds(bound)
        if not kinds & (NUMBER | STRING) or context.is_non_numeral(bound):
            what = "not a numeral" if kinds & STRING else describe_kinds(kinds)
            hint = "'#' gives a length" if kinds == TABLE else _hint(context, bound)
            title = _cannot(context, "count with", bound, what)
            yield context.finding(bound, "bad-for", title, hint)
    refuses_zero = context.primitives.version.refuses_zero_step
    if refuses_zero and node.step is not None and context.number(node.step) == 0:
        yield context.finding(node.step, "bad-for", "the step of this loop is zero")


def _generic_for(context: Context, source: nodes.Expression) -> Iterator[Finding]:
    if isinstance(source, nodes.Call) and source.arguments:
        member = context.member(source.callee)
        if member is not None and member.iteration in ("pairs", "items"):
            kinds = TABLE if member.iteration == "pairs" else TABLE | STRING
            yield from _need(context, source.arguments[0], kinds, "iterate over")
            return
    is_table = context.kinds(source) == TABLE and not isinstance(
        source, nodes.MULTI_VALUED
    )
    hint = "pass it to pairs or ipairs" if is_table else ""
    yield from _need(context, source, FUNCTION, "iterate over", hint)
