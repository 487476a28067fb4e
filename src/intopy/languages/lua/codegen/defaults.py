"""`x = a or default`, as a statement.

x = a
if not truthy(x):
    x = default
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.codegen import expressions, logic, variables
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY_KIND, BOOLEAN

_LITERALS = (nodes.String, nodes.Number, nodes.Boolean, nodes.Nil)


def _with_default(lowering: Lowering, source: nodes.Expression) -> nodes.Binary | None:
    """An `or` that no expression says as plainly."""
    if (
        lowering.is_annotated
        and type(source) is nodes.Binary
        and source.operator == "or"
        and not isinstance(source.right, _LITERALS)
        and source.right not in lowering.scopes.locals
        and not lowering.facts.type_of(source.left).is_only(BOOLEAN)
        and not logic.is_conditional(lowering, source)
        and not logic.has_python_truth(lowering.facts.type_of(source.left))
    ):
        return source
    return None


def declare(lowering: Lowering, variable: Variable, source: nodes.Expression) -> bool:
    """Tells whether this form suits, and has been emitted."""
    choice = _with_default(lowering, source)
    if (
        choice is None
        or choice.left in lowering.scopes.locals
        or variables.static_of(lowering, variable) != ANY_KIND
        or variables.needs_cell(lowering, variable)
    ):
        return False
    value = expressions.value(lowering, choice.left)
    variables.declare_as(lowering, variable, value, ANY_KIND)
    _fall_back(lowering, variable, choice)
    variables.add_view(lowering, variable)
    return True


def assign(lowering: Lowering, variable: Variable, source: nodes.Expression) -> bool:
    """The same for `x = x or default`."""
    choice = _with_default(lowering, source)
    if (
        choice is None
        or type(choice.left) is not nodes.Name
        or lowering.scopes.locals.get(choice.left) is not variable
    ):
        return False
    _fall_back(lowering, variable, choice)
    return True


def _fall_back(lowering: Lowering, variable: Variable, choice: nodes.Binary) -> None:
    def replace() -> None:
        default = expressions.value(lowering, choice.right, f"default_{variable.name}")
        variables.assign(lowering, variable, default)

    held = variables.read(lowering, variable, lowering.facts.type_of(choice.left))
    body, _ = lowering.out.capture(replace)
    lowering.emit(ast.If(build.negation(lowering.test(held)), body, []))
