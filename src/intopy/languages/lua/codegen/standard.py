"""Short forms for the standard library, where other code may have replaced it.

table.insert(t, v)      for  callee(fields(_ENV.table).insert)(t, v)
type_of(x)              for  call(_ENV.type, x)
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen import expressions, indexing, variables
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, FUNCTION

CURRENT: Final = "intopy.runtime.lua.current"


def _global_name(lowering: Lowering, expression: nodes.Expression, line: int) -> str:
    """Its name, if it is on this line and a field of the Python global `_ENV`."""
    scopes = lowering.scopes
    if (
        lowering.is_module_form
        and not lowering.facts.is_whole_program
        and type(expression) is nodes.Name
        and expression.line == line
        and scopes.globals.get(expression) is scopes.environment
        and not scopes.environment.is_assigned
    ):
        return expression.name
    return ""


def function(lowering: Lowering, expression: nodes.Expression) -> Operand | None:
    """For a value that will only be called."""
    if type(expression) is not nodes.Index or type(expression.key) is not nodes.String:
        return None
    library = _global_name(lowering, expression.table, expression.line)
    if library not in primitives_of().modules:
        return None
    name = indexing.field_name(lowering, ast.Constant(expression.key.value))
    if name is None or name.startswith("_"):
        return None
    node = build.attribute(lowering.imports.use(CURRENT, library), name)
    description = variables.describe(lowering, expression.table)
    return Operand(lowering.mark(node, expression.line, description), ANY, FUNCTION)


def type_of(lowering: Lowering, call: nodes.Call) -> ast.expr | None:
    """It looks `type` up last, so that must be unable to change the argument."""
    if _global_name(lowering, call.callee, call.line) != "type":
        return None
    match call.arguments:
        case [nodes.Name() as argument] if (
            variable := lowering.scopes.locals.get(argument)
        ) and variables.is_stable(lowering, variable):
            value = lowering.lua(expressions.value(lowering, argument))
            return build.call(lowering.imports.use(CURRENT, "type_of"), value)
    return None
