"""Gives each of a variable's unlike values a variable of its own.

local lines = split(text)            lines = split(text)
lines = map(lines, classify)         lines_2 = map(lines, classify)

The emitter keeps the one name wherever the two turn out to have the same type.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    function_of,
    own_nodes,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import Body, bodies
from intopy.languages.lua.porting.cleanup.variables import exported
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.porting.record.summaries import Seen
from intopy.languages.lua.types.lattice import FUNCTION, NUMBER, STRING, TABLE

_FAMILIES: Final = (NUMBER, STRING, TABLE, FUNCTION)


def split_variables(program: linked.Program, record: Record) -> None:
    """Only an assignment in the block of the declaration ends every earlier value."""
    for module in program.modules.values():
        kept = exported(module) | {module.chunk.environment}
        blocks: list[tuple[Body, list[ir.Local]]] = [(module.chunk.main.body, [])]
        for body, declared in blocks:
            _split_in(body, set(declared), kept, record)
            for statement in body:
                blocks += (
                    (it, _declared_for(statement, it)) for it in bodies(statement)
                )


def _declared_for(statement: ir.Statement, body: Body) -> list[ir.Local]:
    """The variables that are new each time that a statement enters its body."""
    if type(statement) is ir.For and body is statement.body:
        return [each for each in statement.targets if isinstance(each, ir.Local)]
    function = function_of(statement)
    return function.parameters if function and not function.restart else []


def _split_in(
    body: Body, declared: set[ir.Local], kept: set[ir.Local], record: Record
) -> None:
    result: Body = []
    for position, statement in enumerate(body):
        if type(statement) is ir.Declare:
            declared.update([statement.local] if statement.value else [])
        elif type(statement) is ir.Unpack and statement.is_declaration:
            declared.update(it for it in statement.targets if isinstance(it, ir.Local))
        elif (
            type(statement) is ir.Assign
            and (old := statement.local) in declared
            and not (old in kept or old.variable.captured_by or old.is_cell)
            and _starts_afresh(statement, record)
        ):
            new = replace(old, variable=replace(old.variable, captured_by=[]))
            old.variable.owner.variables.append(new.variable)
            declared.add(new)
            for node in own_nodes(body[position + 1 :]):
                _rename(node, old, new)
            result.append(ir.Release(statement.line, [old]))
            statement = ir.Declare(statement.line, new, statement.value)
        result.append(statement)
    body[:] = result


def _starts_afresh(assignment: ir.Assign, record: Record) -> bool:
    """Whether runs saw the variable hold what this never gave it."""
    value = without_adjustment(assignment.value)
    if type(value) is ir.Choice and type(value.left) is ir.Read:
        # A default continues the variable.
        return False
    given, held = record.value(value), record.variable(assignment.local)
    return bool(_families(given)) and (
        _families(given) != _families(held) or given.tables != held.tables
    )


def _families(seen: Seen) -> list[int]:
    return [each for each in _FAMILIES if seen.kinds & each]


def _rename(node: Node, old: ir.Local, new: ir.Local) -> None:
    if isinstance(node, (ir.Read, ir.Assign)):
        node.local = new if node.local is old else node.local
    elif isinstance(node, (ir.AssignMany, ir.Release)):
        node.locals = [new if each is old else each for each in node.locals]
    elif type(node) is ir.Unpack:
        node.targets = [new if each is old else each for each in node.targets]
    elif type(node) is ir.Define and node.name is old:
        node.name = new
