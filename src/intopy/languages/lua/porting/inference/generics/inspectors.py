"""Functions that ask for the types of their arguments, as a serializer does.

The tables of unlike callers would be merged in such a parameter. If it takes a `Value`
instead, each caller keeps its own type, and the function sees it through a view.
"""

from __future__ import annotations

from typing import NamedTuple

from intopy.languages.lua.inferred.types import DYNAMIC
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_statements
from intopy.languages.lua.ir.walking import assigned_by
from intopy.languages.lua.porting.inference.generics.plans import is_mixed
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker


class Inspector(NamedTuple):
    function: ir.Function
    positions: list[int]
    # The arguments of its calls whose tables plain inference mixed.
    arguments: list[ir.Expression]


def find_inspectors(walker: Walker) -> list[Inspector]:
    """From the result of plain inference."""
    typing, found = walker.typing, dict[ir.Function, Inspector]()
    for node, callee in typing.callees.items():
        signature = callee.find()
        if type(node) is not ir.Call or len(signature.functions) != 1:
            continue
        (function,) = signature.functions
        skipped = type(node.callee) is ir.Method
        for position, argument in enumerate(node.arguments, skipped):
            if position >= len(function.parameters):
                break
            is_inspected = function.parameters[position] in walker.inspected
            shape = typing[argument].shape
            if is_inspected and shape and (shape.reason or is_mixed(typing[argument])):
                entry = found.setdefault(function, Inspector(function, [], []))
                entry.positions.append(position)
                entry.arguments.append(argument)
    return [*found.values()]


def take_values(walker: Walker, inspector: Inspector) -> None:
    function = inspector.function
    signature = functions.signature_of(walker, function)
    for position in inspector.positions:
        functions.pass_to(walker, signature.parameters[position], DYNAMIC)
    # What runs saw in its variables would merge the callers' tables again.
    for statement in all_statements(function.body):
        held = (each for each in assigned_by(statement) if isinstance(each, ir.Local))
        walker.inspected.update(held)


def has_helped(walker: Walker, inspector: Inspector) -> bool:
    """Whether some caller's table has now a plain form, with one kind of contents."""
    types = (walker.typing[each] for each in inspector.arguments)
    return any(it.shape and not it.shape.reason and not is_mixed(it) for it in types)
