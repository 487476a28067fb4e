"""When Lua's own compiler reads an operand, and how its errors name one."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.folding import (
    jumped_to,
    last_operand,
    named,
    reduced,
)
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes

Pair = tuple[ir.Expression, ir.Expression]
_OPERANDS: Final = {"jumped to": jumped_to, "last": last_operand}


def operator_pair(lowering: Lowering, expression: nodes.Binary) -> Pair:
    first = lowering.value(expression.left)
    is_late = not first.is_stable and is_read_late(lowering, expression.left)
    return follow(lowering, first, is_late, expression.right)


def follow(
    lowering: Lowering, first: ir.Expression, is_late: bool, right: nodes.Expression
) -> Pair:
    """The two operands of one of Lua's instructions."""
    if first.is_stable:
        return first, lowering.value(right)
    if is_late:
        second = lowering.value(right)
        return first, second if second.effect <= ir.PURE else lowering.save(second)
    first, second = lowering.out.extend([first], [right], lowering.value)
    return first, second


def is_read_late(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Lua uses a function's own locals in place, after any later operand's effects."""
    if lowering.folds_constants or type(expression) is not nodes.Name:
        expression = reduced(lowering.constants, expression)
    if type(expression) is not nodes.Name:
        return False
    variable = lowering.scopes.locals.get(expression)
    return variable is not None and _is_own(lowering, variable)


def may_change_in_place(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Whether it is read late, and a call before then could assign it."""
    name = reduced(lowering.constants, expression)
    return (
        type(name) is nodes.Name
        and is_read_late(lowering, name)
        and lowering.scopes.locals[name].is_assigned_by_closure
    )


def folded_integer(lowering: Lowering, expression: nodes.Expression) -> int | None:
    """Its value, if Lua computes it while compiling and it is an integer."""
    found = lowering.constants.of(reduced(lowering.constants, expression))
    return found[0] if found and type(found[0]) is int else None


def describe(lowering: Lowering, expression: nodes.Expression) -> str:
    """How Lua's messages name an operand."""
    if lowering.folds_constants or type(expression) is not nodes.Name:
        expression = named(lowering.constants, expression)
        if choose := _OPERANDS.get(lowering.primitives.version.named_operand):
            expression = choose(lowering.constants, expression)
    if type(expression) is nodes.Name:
        variable = lowering.scopes.locals.get(expression)
        if variable is None:
            return f"global '{expression.name}'"
        return describe_variable(lowering, variable)
    if type(expression) is nodes.Index:
        table = reduced(lowering.constants, expression.table)
        key = reduced(lowering.constants, expression.key)
        is_global = type(table) is nodes.Name and table.name == "_ENV"
        is_special = not lowering.primitives.version.has_function_environments
        kind = "global" if is_global and is_special else "field"
        if type(key) is nodes.String:
            return f"{kind} '{key.value}'"
        position = folded_integer(lowering, key)
        if position is not None and 0 <= position < 256:
            return "field 'integer index'"
        return f"{kind} '?'"
    if type(expression) is nodes.String:
        return f"constant '{expression.value}'"
    return ""


def describe_variable(lowering: Lowering, variable: Variable) -> str:
    return f"{'local' if _is_own(lowering, variable) else 'upvalue'} '{variable.name}'"


def _is_own(lowering: Lowering, variable: Variable) -> bool:
    return (
        variable.owner is lowering.frame.scope
        and variable is not lowering.scopes.environment
    )
