"""Conditions, `and` and `or`. Statements from the right of one stay under its test."""

from __future__ import annotations

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_BOOLEAN, effect_of, negation, truth
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.naming import bare, value_name
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, BOOLEAN, FALSY
from intopy.languages.lua.types.operations import join


def condition(lowering: Lowering, expression: nodes.Expression) -> ir.Expression:
    """Whether an expression is true, unboxed."""
    if not lowering.counts_memory:
        return _condition(lowering, expression)
    # Its operands are in temporaries, which must not last through a loop or a branch.
    count = len(lowering.frame.temporaries)
    test = _condition(lowering, expression)
    if len(lowering.frame.temporaries) > count:
        test = _hold(lowering, test)
        lowering.clear_temporaries(count)
    return test


def _hold(lowering: Lowering, test: ir.Expression) -> ir.Temporary:
    holds = building.unboxed(building.temporary("holds", A_BOOLEAN))
    lowering.emit(ir.Save(lowering.line, holds, test))
    return holds


def _condition(lowering: Lowering, expression: nodes.Expression) -> ir.Expression:
    expression = bare(expression)
    if type(expression) is nodes.Binary and expression.operator in ("and", "or"):
        lowering.nesting += 1
        return lowering.unnest(lowering.descent.visit(_chain, lowering, expression))
    return truth(lowering.expression(expression))


def _chain(lowering: Lowering, expression: nodes.Binary) -> ir.Expression:
    is_and = expression.operator == "and"
    left = condition(lowering, expression.left)
    statements, right = lowering.out.capture_conditional(
        lambda: condition(lowering, expression.right)
    )
    if not statements:
        return building.chain(is_and, left, right)
    holds, line = _hold(lowering, left), lowering.line
    statements.append(ir.Save(line, holds, right))
    lowering.emit(building.when(line, holds if is_and else negation(holds), statements))
    return holds


def choose(lowering: Lowering, expression: nodes.Binary) -> ir.Expression:
    """The value of `and` or `or`."""
    if lowering.facts.type_of(expression).is_only(BOOLEAN):
        return _chain(lowering, expression)
    is_and, guard = expression.operator == "and", bare(expression.left)
    if not is_and and type(guard) is nodes.Binary and guard.operator == "and":
        # In `test and a or b`, `a` must be never false, or else safe to read twice.
        is_never_false = _is_never_false(lowering, guard.right)
        if is_never_false or guard.right in lowering.scopes.locals:
            test = condition(lowering, guard.left if is_never_false else guard)
            return _select(lowering, expression, test, guard.right, expression.right)
    left = lowering.expression(expression.left)
    if left.is_unboxed:
        settled = nodes.Boolean(expression.start, expression.end, 0, not is_and)
        arms = (expression.right, settled) if is_and else (settled, expression.right)
        return _select(lowering, expression, left, *arms)
    return _keep_or_replace(lowering, expression, left)


def _is_never_false(lowering: Lowering, expression: nodes.Expression) -> bool:
    literals = (nodes.String, nodes.Number, nodes.Table, nodes.Function)
    proven = lowering.facts.type_of(expression)
    return isinstance(expression, literals) or not proven.may_be(FALSY)


def _select(
    lowering: Lowering,
    expression: nodes.Binary,
    test: ir.Expression,
    when_true: nodes.Expression,
    when_false: nodes.Expression,
) -> ir.Expression:
    out, proven = lowering.out, lowering.facts.type_of(expression)
    before_first, first = out.capture_conditional(lambda: lowering.value(when_true))
    before_second, second = out.capture_conditional(lambda: lowering.value(when_false))
    if not before_first and not before_second:
        effect = effect_of(test, first, second)
        return ir.Conditional(proven, effect, test, first, second)
    chosen, line = lowering.temporary("chosen", proven), lowering.line
    before_first.append(ir.Save(line, chosen, first, is_merged=True))
    before_second.append(ir.Save(line, chosen, second, is_merged=True))
    lowering.emit(ir.If(line, [ir.Branch(line, test, before_first)], before_second))
    return chosen


def _keep_or_replace(
    lowering: Lowering, expression: nodes.Binary, left: ir.Expression
) -> ir.Expression:
    is_and, proven = expression.operator == "and", lowering.facts.type_of(expression)
    hint = value_name(expression.left)
    statements, right = lowering.out.capture_conditional(
        lambda: lowering.value(expression.right, "" if is_and else f"default_{hint}")
    )
    if not statements:
        is_variable = type(left) is ir.Read and not left.local.is_cell
        make = building.temporary if is_variable else lowering.temporary
        holder = make(hint, left.type)
        return ir.Choice(proven, effect_of(left, right), is_and, left, right, holder)
    either = ANY if proven is ANY else join(left.type, proven)
    chosen, line = lowering.temporary("chosen", either), lowering.line
    lowering.emit(ir.Save(line, chosen, left, is_merged=True))
    statements.append(ir.Save(line, chosen, right, is_merged=True))
    test = truth(chosen)
    lowering.emit(building.when(line, test if is_and else negation(test), statements))
    return chosen
