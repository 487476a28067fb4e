"""Parameters that can have a default in Python's way.

function f(size)             def f(size: int = 8):
  size = size or 8
"""

from __future__ import annotations

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import locals_read_in
from intopy.languages.lua.ir.walking import operands, statements_in, subexpressions
from intopy.languages.lua.porting.inference.walker import Walker


def find(function: ir.Function) -> dict[ir.Local, ir.Constant]:
    found: dict[ir.Local, ir.Constant] = {}
    mentioned: set[ir.Local] = set()
    for statement in function.body:
        roots = (part for each in statements_in([statement]) for part in operands(each))
        parts = subexpressions(roots)
        for part in parts:
            match part:
                case ir.Choice(
                    is_and=False,
                    left=ir.Read(local=local),
                    right=ir.Constant() as value,
                ) if (
                    value.constant is not None and local in function.parameters
                ):
                    variable = local.variable
                    is_replaced = (
                        type(statement) is ir.Assign
                        and statement.local is local
                        and statement.value is part
                        and local not in mentioned
                        and not variable.captured_by
                    )
                    if is_replaced or variable.reads == 1 and not variable.is_assigned:
                        found[local] = value
        mentioned.update(locals_read_in(parts))
    return {} if function.restart else found


def first_replaced(function: ir.Function) -> int:
    """The first parameter that gets `x = x or other`, or else their count."""
    replaced = {
        each.local
        for each in function.body
        if type(each) is ir.Assign and type(value := each.value) is ir.Choice
        if not value.is_and
        and type(value.left) is ir.Read
        and value.left.local is each.local
    }
    positions = (at for at, it in enumerate(function.parameters) if it in replaced)
    return next(positions, len(function.parameters))


def at(walker: Walker, signature: Signature, position: int) -> Type | None:
    """The type of the default that a call would get by leaving an argument out."""
    if len(signature.functions) != 1 or signature.is_value or signature.is_dynamic:
        return None
    for local in signature.functions[0].parameters[position : position + 1]:
        if local in walker.typing.defaults:
            return walker.type_of(walker.typing.defaults[local])
    return None
