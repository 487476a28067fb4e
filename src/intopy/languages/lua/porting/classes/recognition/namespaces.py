"""Finds the tables that only group functions, which Python keeps as static methods."""

from __future__ import annotations

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import key_of, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.classes.evaluation.values import Closure, Table
from intopy.languages.lua.porting.classes.recognition.references import References
from intopy.languages.lua.porting.cleanup.variables import exported


def find_namespaces(program: linked.Program, references: References) -> list[Table]:
    """No code may get one as a value, since a class has keys that the table lacks."""
    world = references.world
    found = dict.fromkeys(it for it in world.literals if _has_functions(references, it))
    if not found:
        return []
    shown = {it for it in program.modules.values() if it.is_open}
    shown.update(it.module for it in references.nodes if type(it) is linked.ModuleValue)
    cells = (world.top.cells.get(it) for module in shown for it in exported(module))
    used = {it.value for it in cells if it and isinstance(it.value, Table)}
    for node in references.nodes:
        for operand in operands(node):
            table = references.value_of(operand)
            if not isinstance(table, Table) or table not in found:
                continue
            if type(node) is ir.Declare:
                cell = world.top.cells.get(node.local)
                is_plain = cell is not None and cell.value is table
            else:
                is_named = table_of(node) is operand and key_of(node) in table.fields
                is_plain = is_named and type(node) is not ir.Method
            if not is_plain:
                used.add(table)
    named = [it.value for it in world.top.cells.values()]
    inside = {it for each in world.origins for it in each.fields.values()}
    return [it for it in found if it in named and it not in used and it not in inside]


def _has_functions(references: References, table: Table) -> bool:
    """Whether it has nothing else, each defined in place, once, without `self`."""
    declarations = references.world.declarations.get(table, ())
    return (
        table.metatable is None
        and 0 < len(declarations) == len(table.fields)
        and all(
            isinstance(each.value, Closure)
            and type(each.expression) is ir.Closure
            and each.name.isidentifier()
            and each.name[:2] != "__"
            and references.is_settled(table, each.name)
            and all(it.variable.name != "self" for it in each.value.function.parameters)
            for each in declarations
        )
    )
